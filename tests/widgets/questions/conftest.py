import pytest


@pytest.fixture
def ask():
    """`ask(widget, **request)` is the reply that the widget sends to its page."""

    def send(widget, **request):
        replies = []
        widget.send = replies.append
        widget._handle_custom_msg({"ticket": "t", **request}, [])
        (reply,) = replies
        assert reply.pop("ticket") == "t"
        return reply

    return send
