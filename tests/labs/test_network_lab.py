"""NetworkLab without a browser: its controls, its cuts, and what its views say."""

import math
import re
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import qteach as qt
from qteach.labs.maps import SCENES


def triangle(rate=6, **link):
    net = qt.Network()
    for a, b in ("AB", "AC", "CB"):
        net.link(a, b, **link)
    net.flow("A", "B", rate)
    return net


def long_run(lab):
    """W from the first stage of the long runs. Up to a load of a half, its standard error is under 0.008."""
    while lab.long_run is None:
        lab.advance(0)
    return lab.long_run.W.mean


def test_lab_shows_a_network_just_as_it_was_given():
    net = triangle(mu=7, delay=0.3, K=4)
    net.set_link("A", "C", mu=9)
    net.flow("C", "B", 0.1)
    net.set(routing="adaptive", smoothing=0.5, fixed_sending=True)
    for lab in (qt.Lab(net), qt.Lab(model=net)):
        assert lab.settings == qt.NetworkLab(net).settings and lab.model.key() == net.key()
    lab.set(lam=12.2, mu=20)
    assert list(lab.model.flows.values()) == pytest.approx([12, 0.2])
    assert net.links["A", "B"].mu == 7


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: qt.NetworkLab(scene="backbones"), "Did you mean 'backbone'"),
        (lambda: qt.NetworkLab("backbone"), "scene="),
        (lambda: qt.NetworkLab(triangle(), scene="backbone"), "Give one of them"),
        (lambda: qt.NetworkLab(qt.Network()), "no links"),
        (lambda: qt.NetworkLab(K=0), "Room K is 0"),
        (lambda: qt.NetworkLab(cable="A–Z"), "Cable is 'A–Z'"),
        (lambda: qt.NetworkLab().cut("A", "Z"), "'Z'"),
        (lambda: qt.NetworkLab(scene="backbone").cut("Lisbon", "Athens"), "no link between"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(ValueError, match=words):
        make()


def test_the_sliders_serve_the_chosen_cable_or_all(screen):
    page = screen(lab := qt.NetworkLab(views=[]))
    page.press("choose", 1)
    page.type(mu="5", K="none")
    assert [(link.mu, link.K) for link in lab.model.links.values()] == [(10, 20), (5, None), (10, 20)]
    lab.cable = ("B", "A")
    assert (lab.cable, lab.mu) == ("A–B", 10)
    page.type(cable="all")
    assert (page.control("mu")["text"], page.control("delay")["text"]) == ("mixed", "0.1")
    lab.set(**lab.settings)
    assert lab.sim.model.links["A", "C"].mu == 5
    page.type(mu=8)
    assert {link.mu for link in lab.sim.model.links.values()} == {8}


def test_a_refused_change_leaves_the_network_alone():
    lab = qt.NetworkLab(views=[])
    before = lab.model.key(), dict(lab.settings)
    with pytest.raises(ValueError, match="Traffic"):
        lab.set(scene="backbone", mu=3, lam=-1)
    lab.set(smoothing=lab.smoothing)
    assert (lab.model.key(), lab.settings) == before


def test_each_scene_brings_its_own_settings_and_says_that_they_are_illustrative(screen):
    page = screen(lab := qt.NetworkLab(scene="backbone", cable="Paris–Milan", hops_of="Dublin → Vienna"))
    lab.cut("Paris", "Milan")
    page.press("pin")
    for name, (_, make) in reversed(SCENES.items()):
        page.type(scene=name)
        assert (lab.model.key(), lab.cuts, lab.errors) == (make().key(), [], {})
        lab.advance(3)
        assert lab.sim.completed and "illustrative" in page.panel("scene")["caption"]
        assert page.control("lam")["high"] > 2 * lab.lam


def test_theory_and_the_long_run_are_for_the_network_without_its_cut_cables(screen):
    page = screen(lab := qt.Lab(triangle(rate=5), views=["readout", "delay"]))
    assert long_run(lab) == pytest.approx(0.2, abs=0.035)
    lab.cut("B", "A")
    assert lab.sim.path("A", "B") == ["A", "B"] and lab.cuts == [("A", "B")]
    assert page.row("readout", "Delay W")[2] == "0.400"
    assert page.series("delay", "theory")["y"][-1] == pytest.approx(0.4)
    assert "without its cut cables" in page.panel("readout")["note"]
    lab.lam = 4  # A slider must not mend the cable.
    assert long_run(lab) == pytest.approx(2 / 6, abs=0.04)
    assert pytest.approx(2 / 6) == qt.predict(lab.model).W
    lab.cut("C", "B")
    lab.advance(5)
    assert math.isnan(lab.theory.W) and lab.theory.blocking == 1
    assert page.row("readout", "Delay W")[::2] == ["–", "–"]
    lab.repair("A", "B")
    assert pytest.approx(1 / 6) == lab.theory.W
    lab.reset()
    assert lab.cuts == []


def test_an_overloaded_link_is_named_and_has_no_long_run_delay(screen):
    page = screen(lab := qt.Lab(triangle(rate=12), views=["readout"]))
    long_run(lab)
    assert "link A → B is offered 120" in page.warning and "no steady state" in page.warning
    assert page.row("readout", "Delay W")[1]["text"] == "grows"
    lab.routing = "adaptive"
    assert page.warning == "" and page.panel("readout")["head"][-1] == "if frozen"


def test_the_gap_after_a_cut_is_shown_and_its_losses_are_counted(screen):
    page = screen(lab := qt.Lab(triangle(rate=50, mu=100, delay=0.2), views=[]))
    lab.advance(5)
    on_cable, born = lab.sim.inside, lab.sim.generated
    page.press("cut", 0)
    assert [place for _, *place in page.parts["scene 0 motion"]["drops"]].count(["cable", 0]) > 0
    lab.advance(0.1)
    motion = page.parts["scene 0 motion"]
    assert (motion["cuts"], motion["routes"], motion["news"]) == (
        [0],
        [[0]],
        {"0": "routers learn in 0.30 s"},
    )
    lab.advance(0.3001)
    sent = lab.sim.generated - born
    lab.advance(2)
    motion = page.parts["scene 0 motion"]
    assert (motion["routes"], motion["news"]) == ([[2, 4]], {})
    assert re.findall(r"\d+", page.parts["status"]["account"]) == [str(on_cable), str(sent)]
    assert dict(motion["counts"])["dropped"] == on_cable + sent


def test_the_map_has_each_packet_where_a_second_run_has_it(screen):
    net = triangle(rate=9, delay=0.3)
    net.set(routing="adaptive")
    page, twin = screen(lab := qt.Lab(net, views=[])), qt.NetworkSimulation(net, seed=1)
    for frame in range(60):
        lab.advance(0.5)
        twin.run(until=0.5 * frame + 0.25025)  # Between two of the frame's thousandths.
        motion = page.parts["scene 0 motion"]
        legs = np.reshape(motion["packets"], (-1, 6))
        assert ((legs[:, 4] >= 0) & (legs[:, 4] <= legs[:, 5]) & (legs[:, 5] <= 1000)).all()
        for lane, channel in enumerate(twin.channels.values()):
            moving = (legs[:, 0] == lane) & (legs[:, 2] <= 500) & (legs[:, 3] > 500)
            later = sum(step for when, at, step in motion["changes"] if at == lane and when > 500)
            assert moving.sum() == channel.sender.inside + channel.wire.inside
            assert motion["waiting"].get(str(lane), 0) - later == channel.queue.inside


def test_the_charts_agree_with_theory_after_a_long_stretch(screen):
    page = screen(lab := qt.Lab(triangle(rate=5, delay=0.05), speed=100))
    lab.cut("A", "B")
    lab.advance(4000)
    # W's standard error is 6/√20,000 service times at each hop, or 0.0042 s.
    assert page.series("delay", "running mean")["y"][-1] == pytest.approx(0.5, abs=0.04)
    assert page.panel("hops")["x"]["names"] == ["A → C", "C → B"]
    for part, mean in {"propagation": 0.05, "sending": 0.1, "queueing": 0.1, "theory": 0.25}.items():
        assert page.series("hops", part)["y"] == pytest.approx([mean, mean], abs=0.021)
    assert sum(page.series("hops", "queueing")["high"]) == pytest.approx(lab.this_run.W, rel=0.01)
    assert page.parts["scene 0 motion"]["busy"] == pytest.approx([0, 0, 50, 0, 50, 0], abs=3)
    for name, label in (("rates", "delivered"), ("paths", "via C")):
        assert np.mean(page.series(name, label)["y"]) == pytest.approx(5, abs=0.35)
    lab.repair("A", "B")
    lab.advance(30)  # The colours must forget the long stretch.
    assert page.parts["scene 0 motion"]["busy"][2] < 10 < page.parts["scene 0 motion"]["busy"][0]
    before = page.series("rates", "delivered")["y"][-2:]
    for lab.speed in (1000, 1):  # Windows merge, and then split.
        lab.advance(20)
        assert np.mean(page.series("rates", "delivered")["y"]) == pytest.approx(np.mean(before), abs=3)


def test_lost_and_delivered_add_up_to_the_traffic(screen):
    page = screen(lab := qt.Lab(triangle(rate=20, K=5), views=["rates"], speed=20))
    lab.advance(300)
    lost = 20 * qt.theory.mm1k(20, 10, 5).blocking
    rates = [np.mean(page.series("rates", label)["y"]) for label in ("lost", "delivered")]
    assert rates == pytest.approx([lost, 20 - lost], abs=1.8)


def test_the_data_centre_sloshes_and_loses_to_fixed_routes(screen):
    page = screen(lab := qt.NetworkLab(scene="data-centre", smoothing=0, views=["paths"], speed=4))

    def swing():
        lab.advance(40)
        one, two = (np.array(page.series("paths", f"via spine {n}")["y"]) for n in "12")
        return np.mean(abs(one - two) / (one + two))

    fixed, steady = qt.simulate(lab.model, 2000, seed=1).W, swing()
    lab.routing = "adaptive"
    assert swing() > 0.8 > 0.4 > steady
    assert qt.simulate(lab.model, 2000, seed=1).W.low > fixed.high


def test_a_stretch_of_theory_keeps_its_name_after_a_change(screen):
    page = screen(lab := qt.Lab(triangle(rate=2), routing="adaptive", views=["delay"]))
    lab.advance(2)
    lab.routing = "fewest-hops"
    lines = {line["label"]: line for line in page.panel("delay")["series"]}
    frozen, exact = lines["theory if routes froze"], lines["theory"]
    assert frozen["dashed"] and frozen["y"][0] and frozen["y"][-1] is None
    assert min(x for x, y in zip(exact["x"], exact["y"], strict=True) if y) == 2


def test_a_drag_through_light_traffic_leaves_the_pace_alone():
    lab = qt.NetworkLab(views=["rates"])
    axis = lab._picture["rates 0"]["x"]
    for lab.lam in (0.1, 0, 7):
        assert lab._picture["rates 0"]["x"] == axis


def test_a_pin_keeps_the_running_mean(screen):
    page = screen(lab := qt.NetworkLab(views=["delay"]))
    lab.advance(10)
    mean = lab.this_run.W
    page.press("pin")
    page.type(routing="adaptive")
    assert page.series("delay", "pinned level: fewest hops")["y"] == pytest.approx([mean, mean])


def test_no_traffic_and_a_step_draw_without_fault(screen):
    page = screen(lab := qt.NetworkLab(scene="backbone", lam=0, routing="adaptive", hide_theory=True))
    lab.advance(2)
    page.type(lam=3)
    for request in (["step"], ["cut", 99], ["cut", "x"], ["choose", None]):
        page.press(*request)
    assert lab.cuts == [] and list(lab.model.flows.values()) == [1, 1, 1]


def test_a_menu_of_very_many_flows_is_cut_short_but_any_can_be_chosen(screen):
    net = qt.Network.from_networkx(nx.star_graph(29))
    for source, destination in permutations(net.nodes, 2):
        net.flow(source, destination, 0.1)
    shown = screen(qt.Lab(net, views=["hops"]))
    assert len(shown.control("hops_of")["options"]) == 501 < len(net.flows)
    shown.type(hops_of="29 → 28")
    assert shown.control("hops_of")["options"][-1][0] == shown.control("hops_of")["value"] == "29 → 28"


@pytest.mark.parametrize("moment", [3.1, 3.25, 3.49, 4])
def test_each_bar_has_one_colour_when_adaptive_routing_begins_in_mid_run(screen, moment):
    shown = screen(qt.NetworkLab(scene="data-centre", smoothing=0, speed=4, views=["paths"]))
    shown.lab.advance(moment)
    shown.lab.routing = "adaptive"
    shown.lab.advance(10)
    layers = shown.panel("paths")["series"]
    bars = [i for i, x in enumerate(layers[0]["x"]) if x > moment + 1.5]
    assert len(bars) >= 15
    assert all(sum(layer["y"][i] > 0 for layer in layers) == 1 for i in bars)


def test_repairing_one_of_two_cuts_leaves_the_losses_of_the_other(screen):
    shown = screen(qt.NetworkLab(lam=50, mu=100, views=[]))
    for cable in ("AB", "AC"):
        shown.lab.advance(2)
        shown.lab.cut(*cable)
    shown.lab.advance(2)
    both = shown.parts["status"]["account"]
    counted = re.findall(r"lost: (\d+) on the cable, and (\d+) sent", both)
    assert len(counted) == 2
    assert sum(int(n) for pair in counted for n in pair) == shown.lab.sim.dropped_by_cause["cut"]
    shown.lab.repair("A", "C")
    assert shown.parts["status"]["account"] == both.partition(" A–C is cut")[0]
