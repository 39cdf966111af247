"""Networks of several classes that have a product form: whether a model is one, and its figures if so."""

import math
from collections import defaultdict
from functools import partial, reduce

import numpy as np

from ...model.distributions import Distribution
from ...model.kinds import Delay, Generator, Population, Queue, Router, Server, rules
from ...model.model import Model
from ...model.structure.graph import reachable
from ...model.structure.loops import in_use, may_be_buried, used_links, used_paths, without_exit
from ...model.structure.routes import CustomerType
from ..formulas import product_form
from ..formulas.product_form import AtCentre, Centre
from ..prediction import Prediction, from_shares
from ..steps import Steps
from .flows.streams import BY_CHANCE, is_exponential
from .solver import Known, SlowSolver
from .unknown import unknown_model, unknown_part, unstable_model

KNOWN = Known(
    options={
        "generator": ("time", "size", "priority", "weight"),
        "population": ("time", "size", "priority", "weight", "members"),
        "queue": ("discipline", "when_full", "lost_to"),
        "server": ("time", "count", "speed", "class_times", "rate_by_number", "count_by_number"),
        "delay": ("time",),
        "router": ("policy", "skip_full", "reverse_order", "caption", "cutoffs", "weights_by_class"),
        "sink": (),
    },
    disciplines=(rules.FIFO, rules.LIFO, rules.RANDOM_ORDER, rules.SHARING),
)
LONGEST_SUM = 20_000  # Of the numbers inside whose probabilities are worked out by convolution.


class ProductForm(SlowSolver):
    """Baskett, Chandy, Muntz and Palacios's theorem. Only the means of most times matter."""

    def accepts(self, model: Model) -> bool:
        if KNOWN.refusal(model) or without_exit(model) & in_use(model) or may_be_buried(model):
            return False
        classes = [one for one in model.of(Generator) if one.time.rate]
        if not classes or any(time.runs_out for _, time in model.times()):
            return False
        if any(
            one.size.runs_out or not (isinstance(one, Population) or is_exponential(one.time))
            for one in classes
        ):
            return False
        if any(
            router.rule not in BY_CHANCE and len(model.links[router.name]) > 1 for router in model.of(Router)
        ):
            return False
        reached = {one.name: reachable(used_paths(model, _anyone(one)), one.name) for one in classes}
        for one in classes:  # With nothing random in their round, members could stay in step.
            times = [time for name in reached[one.name] if (time := _time(model, name, one))]
            if not any(time.continuous or (time.is_gamma and time.random) for time in [one.time, *times]):
                return False
        return all(
            _fits(model, queue, [one for one in classes if queue.name in reached[one.name]])
            for queue in model.of(Queue)
        )

    def solve(self, model: Model, effort: float) -> Steps[Prediction]:
        network = _Network(model)
        centres = {name: network.centre(name) for name in network.holders}
        for name, centre in centres.items():
            if math.isfinite(centre.steady_from):
                load = centre.load / float(centre.speed(np.array(centre.steady_from)))
                if load >= 1 - 1e-14:
                    note = f"No steady state: the load ρ = {load:.3g} at {name!r} is not below 1."
                    return unstable_model(model, note, [name])
        thinking = Centre([one.time.mean for one in network.closed], 0.0, np.asarray, math.inf)
        sizes = [one.members for one in network.closed]
        try:
            found = yield from product_form.solve(
                [*centres.values(), thinking], sizes, effort * product_form.MOST_WORK
            )
        except product_form.TooMuchWork:
            return unknown_model(model, "It has a product form, but with too many terms to sum.")
        return network.prediction(found)


def _anyone(generator: Generator) -> CustomerType:
    return CustomerType(generator.name, 0.0)


def _time(model: Model, name: str, generator: Generator) -> Distribution | None:
    """Of a class, at a server or in a delay."""
    part = model[name]
    if isinstance(part, Server):
        return part.time_for(generator)
    return part.time if isinstance(part, Delay) else None


def _fits(model: Model, queue: Queue, classes: list[Generator]) -> bool:
    """A station must share its servers, or have one for everybody, or serve all at one exponential rate."""
    server, *others = model.servers(queue.name)
    times = {server.time_for(one) for one in classes}
    if others or None in times:
        return False
    shares = queue.rule is rules.SHARING
    if server.count_by_number is not None:
        counts = [server.count_at(n) for n in range(1, server.count_by_number.last_number + 2)]
        stays_on = any(step not in (0, 1) for step in np.diff(counts))  # To finish, and so adds to the speed.
        if 0 in counts or (stays_on and not shares):
            return False
    members = sum(one.members if isinstance(one, Population) else math.inf for one in classes)
    if shares or (members <= server.count and not server.follows_number):
        return True
    by_size = [one.name for one in model.of(Server) if one.speed is not None]
    if server.name in by_size and (len(by_size) > 1 or server.name in reachable(model.links, server.name)):
        return False
    return len(times) <= 1 and all(time is not None and is_exponential(time) for time in times)


def _speed(server: Server, numbers: np.ndarray) -> np.ndarray:
    speeds = _busy(server, numbers)
    if (rates := server.rate_by_number) is not None:
        speeds = speeds * _by_number(rates.values, numbers) / rates.peak
    return speeds


def _on_duty(server: Server, numbers: np.ndarray) -> np.ndarray:
    return _by_number(server.count_by_number.values if server.count_by_number else {0: server.count}, numbers)


def _busy(server: Server, numbers: np.ndarray) -> np.ndarray:
    return np.asarray(np.minimum(numbers, _on_duty(server, numbers)))


def _by_number(values: dict[int, float], numbers: np.ndarray) -> np.ndarray:
    return np.asarray(np.array(list(values.values()))[np.searchsorted(list(values), numbers, "right") - 1])


class _Network:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.classes = [one for one in model.of(Generator) if one.time.rate]
        self.closed = [one for one in self.classes if isinstance(one, Population)]
        self.open = [one for one in self.classes if not isinstance(one, Population)]
        self.holders = [part.name for part in (*model.of(Queue), *model.of(Delay))]
        self.shares = {one.name: self._shares(one) for one in self.classes}
        self.visits = {one.name: self._visits(one.name) for one in self.classes}

    def _shares(self, generator: Generator) -> dict[str, dict[str, float]]:
        links = used_links(self.model, _anyone(generator))
        return {name: {to: w / sum(own.values()) for to, w in own.items()} for name, own in links.items()}

    def _visits(self, source: str) -> dict[str, float]:
        """For each birth."""
        shares = self.shares[source]
        places = {name: i for i, name in enumerate([source, *sorted(reachable(shares, source))])}
        matrix = np.eye(len(places))
        for name, column in places.items():
            for target, share in shares[name].items():
                matrix[places[target], column] -= share
        visits = np.linalg.solve(matrix, np.eye(len(places))[0]).tolist()
        return defaultdict(float, zip(places, visits, strict=True))

    def _demand(self, name: str, generator: Generator) -> float:
        stage = next(iter(self.model.links[name])) if isinstance(self.model[name], Queue) else name
        time = _time(self.model, stage, generator)
        return self.visits[generator.name][name] * time.mean if time else 0.0

    def centre(self, name: str) -> Centre:
        """Of a queue or a delay."""
        demands = [self._demand(name, one) for one in self.closed]
        load = sum(one.time.rate * self._demand(name, one) for one in self.open)
        if isinstance(self.model[name], Delay):
            return Centre(demands, load, np.asarray, math.inf)
        (server,) = self.model.servers(name)
        steps = [one.last_number for one in (server.rate_by_number, server.count_by_number) if one]
        return Centre(demands, load, partial(_speed, server), max([server.count, *steps]))

    def prediction(self, found: product_form.Solution) -> Prediction:
        """Its figures, given the solution of its centres and then of the thinking."""
        self.rates = {one.name: one.time.rate for one in self.open}
        self.rates |= {one.name: rate for one, rate in zip(self.closed, found.throughputs, strict=True)}
        sort = "Mixed" if self.open and self.closed else "Open" if self.open else "Closed"
        self.note = f"{sort} product-form (BCMP) network."
        if len(self.holders) == len(self.classes) == 1 and any(
            one.follows_number for one in self.model.of(Server)
        ):
            self.note = f"Solved as a birth-death Markov chain of {found.centres[0].chances.size:,} states."
        self.inside: dict[str, float] = defaultdict(float)  # This and the next two are by class.
        self.waiting: dict[str, float] = defaultdict(float)
        self.busy: dict[str, float] = defaultdict(float)
        self.on_duty = 0.0
        parts: dict[str, Prediction] = {}
        for name, at in zip(self.holders, found.centres, strict=False):
            parts |= self._of_centre(name, at)
        for name, part in self.model.components.items():
            if isinstance(part, Generator):
                parts[name] = self._of_class(name)
            elif isinstance(part, Router):
                parts[name] = self._of_router(name)
            elif name not in parts:
                parts[name] = Prediction({"throughput": self._rate(name)}, True, self.note)
        whole = self._of_customers(list(self.rates))
        whole.components = {name: parts[name] for name in self.model.components}
        *centres, thinking = (_by_total(at.chances) for at in found.centres)
        if not self.open:
            whole.states = from_shares(thinking[::-1])
        elif not self.closed and sum(map(len, centres)) < LONGEST_SUM:
            whole.states = from_shares(reduce(np.convolve, centres, np.ones(1)))
        return whole

    def _rate(self, name: str) -> float:
        return sum(rate * self.visits[source][name] for source, rate in self.rates.items())

    def _of_centre(self, name: str, at: AtCentre) -> dict[str, Prediction]:
        members, others = np.ogrid[: at.chances.shape[0], : at.chances.shape[1]]
        numbers = members + others
        server = self.model.servers(name)[0] if isinstance(self.model[name], Queue) else None
        served = np.ones(numbers.shape) if server is None else _busy(server, numbers) / np.maximum(numbers, 1)
        loads = {one.name: one.time.rate * self._demand(name, one) for one in self.open}
        present = {one.name: own for one, own in zip(self.closed, at.members, strict=True)}
        present |= {
            one: at.chances * others * load / sum(loads.values()) for one, load in loads.items() if load
        }
        L = Lq = 0.0
        for source, own in present.items():
            number, waiting = float(own.sum()), float((own * (1 - served)).sum())
            self.inside[source] += number
            self.waiting[source] += waiting
            self.busy[source] += 0.0 if server is None else number - waiting
            L += number
            Lq += waiting
        rate = self._rate(name)
        if server is None:
            (time,) = self.model[name].times()
            return {name: Prediction({"throughput": rate, "W": time.mean, "L": L}, True, self.note)}
        on_duty = float((at.chances * _on_duty(server, numbers)).sum())
        self.on_duty += on_duty
        use = {"utilisation": min((L - Lq) / (on_duty or 1), 1.0)}
        service = (L - Lq) / rate if rate else server.time.mean / server.speed_at(1)
        Wq = Lq / rate if rate else 0.0
        figures = {"W": Wq + service, "Wq": Wq, "L": L, "Lq": Lq, "blocking": 0.0, "throughput": rate}
        station = Prediction(figures | use, True, self.note)
        station.states = from_shares(_by_total(at.chances))
        of_server = Prediction({"throughput": rate, "W": service, "L": L - Lq, **use}, True, self.note)
        return {name: station, server.name: of_server}

    def _of_customers(self, classes: list[str]) -> Prediction:
        rate, L, Lq = (sum(own[name] for name in classes) for own in (self.rates, self.inside, self.waiting))
        figures = {"W": L / rate, "Wq": Lq / rate, "L": L, "Lq": Lq, "blocking": 0.0, "throughput": rate}
        return Prediction(figures, True, self.note)

    def _of_class(self, name: str) -> Prediction:
        if name not in self.rates:
            return unknown_part(self.model, name, "Nobody of this class arrives, so it has no times.")
        own = self._of_customers([name])
        own.figures = {**own.figures, "utilisation": self.busy[name] / (self.on_duty or 1)}
        return own

    def _of_router(self, name: str) -> Prediction:
        rate = self._rate(name)
        shares = dict.fromkeys(self.model.links[name], 0.0 if rate else math.nan)
        for source, born in self.rates.items() if rate else ():
            for branch, share in self.shares[source][name].items():
                shares[branch] += born * self.visits[source][name] * share / rate
        return Prediction({"shares": shares, "passed_rate": rate, "dropped_rate": 0.0}, True, self.note)


def _by_total(chances: np.ndarray) -> np.ndarray:
    """The chance of each number, members and others together."""
    members, others = np.indices(chances.shape)
    return np.bincount((members + others).ravel(), chances.ravel())
