"""Who may do what on a real server, which has a token, a sub-path and room for one lesson."""

import http.client
import json
import re
import secrets
import sys
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
import websocket
from tornado.httputil import HTTPServerRequest, RequestStartLine

from qteach.course import server
from qteach.course.served.handlers import TokenPageHandler
from qteach.course.served.options import ServeOptions

LESSON = 'import os; print("Query:", os.environ["QUERY_STRING"], "Everything:", dict(os.environ))'


@pytest.fixture(scope="module")
def url(module_servers, start_lecture, tmp_path_factory, write_notebook):
    folder = write_notebook(tmp_path_factory.mktemp("course") / "lesson.ipynb", [LESSON]).parent
    return start_lecture(module_servers, folder, "--token", "erlang", "--base-url", "/q/", "--max-lessons", 1)


def cookies(answer):
    return {"Cookie": "; ".join(cookie.partition(";")[0] for cookie in answer.headers.get_all("Set-Cookie"))}


class Lectern:
    def __init__(self, url, headers):
        self.address = urlsplit(url)
        self.headers = headers | {"Origin": f"http://{self.address.netloc}"}

    def request(self, what="state", action=None, **headers):
        """The status and the reply. A header of None is left out."""
        connection = http.client.HTTPConnection(self.address.netloc, timeout=60)
        headers = {name: value for name, value in (self.headers | headers).items() if value is not None}
        method, body = ("GET", None) if action is None else ("POST", json.dumps(action))
        connection.request(method, f"{self.address.path}qteach/lectern/{what}", body, headers)
        with connection.getresponse() as response:
            return response.status, json.load(response)

    def act(self, do, **details):
        status, state = self.request(action={"do": do, **details})
        assert status == 200, state
        return state

    @property
    def state(self):
        return self.request()[1]


@pytest.fixture
def lectern(url, fetch):
    lectern = Lectern(url, cookies(fetch(url.lectern)))
    lectern.act("forget")
    return lectern


class Phone:
    def __init__(self, url, code, name, **options):
        self.name = name
        self.heard = ""
        self.socket = websocket.create_connection(
            f"ws{url[4:]}qteach/room?code={code}",
            cookie=f"qteach-phone={name}",
            http_no_proxy=["127.0.0.1"],
            timeout=60,
            **options,
        )
        self.news = self.listen()

    def listen(self):
        """The next message that is more than a sign of life, or None if the server hangs up."""
        while (text := self.socket.recv()) == "{}":
            pass
        self.heard += text
        return json.loads(text) if text else None

    def answer(self, response):
        self.socket.send(json.dumps({"ticket": 7, "round": self.news["round"]["id"], "response": response}))
        return self.listen()


@pytest.fixture
def join(url, lectern):
    """`join()` is a new phone at the room's address."""
    phones = []

    def connect(name=None, code=None, **options):
        code = lectern.state["path"].rpartition("/")[2] if code is None else code
        phones.append(Phone(url, code, secrets.token_hex(16) if name is None else name, **options))
        return phones[-1]

    yield connect
    for phone in phones:
        phone.socket.shutdown()
    assert "Traceback" not in url.program.output()


def test_the_private_link_only_sets_a_cookie_that_scripts_cannot_read_and_moves_on(url, fetch):
    answer = fetch(url.lectern, headers={"X-Forwarded-Proto": "https"})
    assert (answer.status, answer.headers["Location"], answer.text) == (303, "/q/", "")
    (cookie,) = (one for one in answer.headers.get_all("Set-Cookie") if "lectern" in one)
    assert {"HttpOnly", "SameSite=Lax", "Path=/q/", "Secure"} <= set(cookie.split("; "))


@pytest.mark.parametrize("ending", ["", "erlang", "%C3%A9", None])
def test_a_wrong_key_leaves_the_address_too_and_is_told_what_to_do(url, fetch, ending):
    answer = fetch(url.lectern[:-1] if ending is None else f"{url}qteach/lectern/key/{ending}")
    assert answer.headers["Location"] == "/q/qteach/lectern/refused"
    assert "lectern" not in answer.headers.get("Set-Cookie", "")
    notice = fetch(f"{url}qteach/lectern/refused")
    assert notice.status == 403 and "a new link each time" in notice.text


def test_the_token_makes_nobody_a_lectern(url, fetch, lectern, cards):
    page = fetch(f"{url}?token=erlang")
    assert page.status == 200 and "lectern" not in page.text
    student = Lectern(url, cookies(page) | {"Authorization": "token erlang"})
    requests = [(what, None) for what in ("state", "addresses", "tally", "table")]
    for what, action in [*requests, ("state", {"do": "ask", "prompt": cards["choice"], "lesson": ""})]:
        status, reply = student.request(what, action)
        assert status == 403 and "not the lectern" in reply["problem"]
    assert lectern.state["polls"] == {}


@pytest.mark.parametrize("origin", [None, "null", "http://elsewhere.example", "http://127.0.0.1:1"])
def test_a_page_of_another_origin_cannot_act_for_the_lectern(lectern, origin):
    status, reply = lectern.request(action={"do": "lock", "locked": True}, Origin=origin)
    assert status == 403 and "another site" in reply["problem"]
    assert not lectern.state["locked"]


@pytest.mark.parametrize(
    ("action", "why"),
    [
        ([], "JSON object"),
        ({"do": "dance"}, "The action is 'dance'"),
        ({"do": "ask"}, "holds no question"),
        ({"do": "show", "round": "gone"}, "That round is over"),
        ({"do": "reveal", "truth": "nan"}, "must be a number"),
    ],
)
def test_a_bad_action_says_why(lectern, action, why):
    status, reply = lectern.request(action=action)
    assert status == 400 and why in reply["problem"]


def test_the_lectern_needs_no_token_and_no_seat_and_its_key_reaches_no_page_or_kernel(url, fetch, lectern):
    assert fetch(f"{url}lesson.ipynb?token=erlang").status == 200
    page = fetch(f"{url}lesson.ipynb?theme=dark", headers=lectern.headers)
    assert page.status == 200 and "Query: theme=dark Everything" in page.text and "Ask the room" in page.text
    _, offered = lectern.request("addresses")
    assert url.lectern.rpartition("/")[2] not in page.text + json.dumps([offered, lectern.state])
    assert len(url.program.kernels()) == 2


def test_a_phone_hears_neither_the_answer_nor_its_hash_nor_the_tallies(url, fetch, lectern, join, cards):
    page = fetch(f"{url}room")
    assert page.status == 200 and "HttpOnly" in page.headers["Set-Cookie"]
    card = cards["number"]
    round_id = lectern.act("ask", prompt=card, lesson="")["polls"][card["id"]]["round"]
    ada, bob = join(), join()
    assert ada.answer("480 ms")["round"]["counted"] == "0.48 s"
    assert "Type a number" in ada.answer("hello class")["problem"]
    bob.answer("77,7")
    assert lectern.request(f"tally?question={card['id']}")[0] == 409  # The teacher has not chosen to yet.
    lectern.act("reveal", round=round_id, truth="31.4")
    assert ada.listen()["round"]["open"] is False
    assert ada.answer("31.4")["problem"] == "That round has closed."
    assert not re.search(rf"31\.4|77\.7|{card['id']}", ada.heard)
    _, tally = lectern.request(f"tally?question={card['id']}")
    assert (tally["truth"]["label"], tally["rounds"][0]["answered"]) == ("31.4 s", 2)
    assert not re.search(f"hello|{ada.name}", json.dumps([tally, lectern.request("table")]))


def test_a_browser_counts_once_however_many_tabs_it_has(lectern, join, cards):
    lectern.act("ask", prompt=cards["choice"], lesson="")
    first = join()
    first.answer(0)
    second = join(first.name)
    assert "another tab" in first.listen()["refusal"]
    assert second.news["round"]["counted"] == 0 and second.answer(2)["round"]["counted"] == 2
    assert lectern.state["polls"][cards["choice"]["id"]]["answered"] == [1]


def test_a_phone_needs_the_code_a_cookie_and_a_page_of_this_origin(join):
    assert "not the room’s address" in join(code="").news["refusal"]
    assert "not the room’s address" in join(code="erlang").news["refusal"]
    assert "needs a cookie" in join(name="").news["refusal"]
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        join(origin="http://elsewhere.example")


def test_a_phone_that_sends_too_much_is_cut_off_and_the_others_are_not(lectern, join, cards):
    lectern.act("ask", prompt=cards["number"], lesson="")
    large, muddled, quick = join(), join(), join()
    assert large.answer("1" * 5000) is None
    for message in ("hello", "[]", "{}", "[" * 4000):
        muddled.socket.send(message)
        assert "must be JSON" in muddled.listen()["problem"]
    assert any(quick.answer("1") is None for _ in range(200))
    assert muddled.answer("2")["round"]["counted"] == "2 s"


def test_a_teacher_locks_the_room_and_clears_it_of_a_flood(lectern, join, cards):
    lectern.act("ask", prompt=cards["choice"], lesson="")
    old_code = lectern.state["path"].rpartition("/")[2]
    flooder = join()
    flooder.answer(0)
    lectern.act("lock", locked=True)
    assert join().news == {"refusal": "The room is locked. Ask your teacher to unlock it.", "retry": True}
    state = lectern.act("change-address")
    assert (state["phones"], state["polls"][cards["choice"]["id"]]["answered"]) == (0, [0])
    assert "refusal" in join(flooder.name, old_code).news
    assert join().answer(1)["round"]["counted"] == 1


def test_without_the_flag_the_lectures_addresses_are_ordinary_pages(tmp_path):
    application = server._application(ServeOptions(tmp_path), Mock(), None)
    for path in ("/room", "/qteach/room", "/qteach/lectern/state", "/qteach/lectern/key/x"):
        request = HTTPServerRequest(start_line=RequestStartLine("GET", path, "HTTP/1.0"), connection=Mock())
        assert application.find_handler(request).handler_class is TokenPageHandler


@pytest.mark.slow
def test_without_the_flag_a_server_has_none_of_it(serve, fetch, tmp_path):
    plain = serve(tmp_path)
    for path in ("room", "qteach/room", "qteach/lectern/state", "qteach/lectern/key/x"):
        assert fetch(plain + path).status == 404
    assert "lectern" not in fetch(plain).text + plain.program.output()


@pytest.mark.slow
def test_the_browser_that_the_server_opens_is_the_lectern(servers, tmp_path):
    script = """
import sys, webbrowser
from qteach.cli import main
webbrowser.open = lambda link: print("Opened", link)
main(["serve", sys.argv[1], "--lecture", "--port", "0"])
"""
    opened = servers.start([sys.executable, "-c", script, tmp_path], r"(?<=Opened )http\S+(?=\n)")
    assert "/qteach/lectern/key/" in opened and opened.program.output().count(opened) == 2


def test_with_no_token_given_a_phone_can_join_the_room_but_not_open_a_lesson(servers, start_lecture, fetch):
    url = start_lecture(servers, None)
    assert [fetch(url + path).status for path in ("room", "", "02-delay-and-load.ipynb")] == [200, 403, 403]
    assert fetch(re.search(r"http://\S+\?token=\w+", url.program.output())[0]).status == 200
