"""Theory for a whole `Model`: follow the traffic from the generators, one component at a time."""

import math
from dataclasses import replace

import numpy as np

from ..model.components import Delay, Generator, Queue, Router, Server, Timed
from ..model.graph import flow_order, reachable, reverse
from ..model.model import Model
from .markov import MarkovStation
from .prediction import Prediction
from .recognise import Fit, departures, fit
from .streams import Stream, merge, offered_shares, source, split

STATION_FIGURES = ("W", "Wq", "L", "Lq", "blocking", "throughput", "utilisation")


def predict_model(model: Model) -> Prediction:
    traffic = _Traffic(model)
    whole = traffic.whole()
    whole.components = {name: traffic.component(name) for name in model.components}
    if not traffic.offered:  # With no arrivals, W is what a lone customer would meet.
        trickle = model.copy()
        for generator in model.of(Generator):
            trickle.set(generator.name, rate=1e-100)
        whole.figures = {**whole.figures, "W": _Traffic(trickle).whole().W, "Wq": 0.0}
    return whole


class _Traffic:
    def __init__(self, model: Model) -> None:
        self.model, self.sources = model, reverse(model.links)
        self.order, self.feedback = flow_order(model.links)
        self.offered = sum(generator.time.rate for generator in model.of(Generator))
        self.shares = {name: self._shares(name) for name in model.components}
        self.streams = {(name, target): Stream(0.0) for name in model.links for target in model.links[name]}
        self.inflow: dict[str, Stream] = {}
        self.fits: dict[str, Fit] = {}
        self.kept = dict.fromkeys(model.components, 1.0)  # The share of its inflow that each passes on.
        self._sweep()
        if self.feedback:
            self._settle_loops()
        self.completing = self._chances_of_completing()

    def _shares(self, name: str) -> dict[str, float]:
        part, targets = self.model.components[name], self.model.links[name]
        if isinstance(part, Router):
            return offered_shares(part, self.model.weights(name), self._can_refuse(name))
        if isinstance(part, Queue):
            capacity = {s.name: s.count * min(s.time.rate, 1e300) for s in self.model.servers(name)}
            return {server: value / sum(capacity.values()) for server, value in capacity.items()}
        return dict.fromkeys(targets, 1.0)

    def _can_refuse(self, name: str) -> bool:
        part = self.model.components[name]
        if isinstance(part, Router):
            return any(self._can_refuse(branch) for branch in self.model.links[name])
        return isinstance(part, Queue) and part.waiting_places is not None

    def _sweep(self) -> None:
        for name in self.order:
            part = self.model.components[name]
            if isinstance(part, Generator):
                out = self.inflow[name] = source(part)
            else:
                out = self.inflow[name] = merge([self.streams[s, name] for s in self.sources[name]])
            if isinstance(part, Queue):
                servers = self.model.servers(name)
                self.fits[name] = fit(part, servers, out)
                out = departures(part, servers, out, self.fits[name].station)
            elif isinstance(part, Delay) and part.time.scv:
                replayed = f"have passed the replayed delay {name!r}" if part.time.runs_out else ""
                out = replace(out, gaps=None, flaw=out.flaw or replayed)
            for target, share in self.shares[name].items():
                if isinstance(part, Router):
                    self.streams[name, target] = split(out, part, share, self.model.weights(name))
                else:
                    self.streams[name, target] = replace(out, rate=out.rate * share)

    def _matrix(self, kept: dict[str, float]) -> np.ndarray:
        """I − P, where P[i, j] is the chance that an entity offered to i goes on to j."""
        index = {name: i for i, name in enumerate(self.order)}
        matrix = np.eye(len(index))
        for name, shares in self.shares.items():
            for target, share in shares.items():
                if self.inflow[name].rate > 0 and math.isfinite(share * kept[name]):
                    matrix[index[name], index[target]] -= share * kept[name]
        return matrix

    def _passing(self) -> dict[str, float]:
        rates = {name: self.inflow[name].rate for name in self.fits}
        return self.kept | {q: f.station.throughput / rates[q] for q, f in self.fits.items() if rates[q]}

    def _settle_loops(self) -> None:
        """Solve the traffic equations, and repeat while losses or flaws still work their way round."""
        for _ in self.feedback:  # Each pass carries traffic, or the lack of a formula, round one more loop.
            self._sweep()
        born = [self.inflow[n].rate if isinstance(self.model[n], Generator) else 0 for n in self.order]
        for _ in range(300):
            before = dict(self.streams)
            try:
                rates = np.linalg.solve(self._matrix(self.kept).T, np.nan_to_num(born))
            except np.linalg.LinAlgError:
                break
            for name, target in self.feedback:
                if math.isfinite(before[name, target].rate):
                    rate = rates[self.order.index(name)] * self.kept[name] * self.shares[name][target]
                    self.streams[name, target] = replace(before[name, target], rate=max(float(rate), 0))
            self._sweep()
            passing = self._passing()
            steady = not any(abs(passing[name] - self.kept[name]) > 1e-11 for name in self.fits)
            if steady and all(_alike(before[link], stream) for link, stream in self.streams.items()):
                return
            self.kept = {name: (self.kept[name] + passing[name]) / 2 for name in passing}
        for _ in range(len(self.feedback) + 1):
            self.streams |= dict.fromkeys(self.feedback, Stream(math.nan, math.nan, "circle with no way out"))
            self._sweep()

    def _chances_of_completing(self) -> dict[str, float]:
        """For an entity that has just been taken in by each component."""
        admitted = dict.fromkeys(self.order, 1.0) | {q: 1 - f.station.blocking for q, f in self.fits.items()}
        if all(share == 1 for share in admitted.values()):
            return admitted
        if any(math.isnan(stream.rate) for stream in self.streams.values()):
            return dict.fromkeys(self.order, math.nan)
        if self.feedback:
            ends = [0.0 if self.shares[name] else 1.0 for name in self.order]
            chances = np.linalg.solve(self._matrix(admitted), ends)
            return {name: float(p) / admitted[name] for name, p in zip(self.order, chances, strict=True)}
        result: dict[str, float] = {}
        for name in reversed(self.order):
            onward = [p and p * admitted[target] * result[target] for target, p in self.shares[name].items()]
            result[name] = sum(onward) if onward else 1.0
        return result

    def _accepted(self, name: str) -> float:
        """The chance that what is offered to `name` is finally taken in, through any further routers."""
        if name in self.fits:
            return 1 - self.fits[name].station.blocking
        if isinstance(self.model[name], Router) and self._can_refuse(name):
            return sum(share * self._accepted(branch) for branch, share in self.shares[name].items() if share)
        return 1.0

    def _rate_is_exact(self, name: str) -> bool:
        """Rates are exact unless a loss on the way was approximated, or a queue has no formula."""
        upstream = reachable(self.sources, name) | {name}
        lossy = [
            f for q, f in self.fits.items() if q in upstream and (self._can_refuse(q) or not f.station.stable)
        ]
        replayed = any(part.time.runs_out for part in self.model.of(Timed) if part.name in upstream)
        return math.isfinite(self.inflow[name].rate) and not replayed and all(f.exact for f in lossy)

    def component(self, name: str) -> Prediction:
        part, inflow = self.model.components[name], self.inflow[name]
        if isinstance(part, Queue):
            found = self.fits[name]
            figures = {figure: getattr(found.station, figure) for figure in STATION_FIGURES}
            result = Prediction(figures, found.exact, found.note + ".", found.station.stable)
            if found.markov:
                station = MarkovStation(**vars(found.station), inputs=found.markov)
                result.states = station.probability
                plain = part.waiting_places is None and part.discipline == "fifo"
                result.sojourn = station if plain and name not in reachable(self.sources, name) else None
            return result
        exact = self._rate_is_exact(name)
        note = "From the balance of flows." if exact else "From flows that are not known exactly."
        if math.isnan(inflow.rate):
            note = f"No formula: its arrivals {inflow.flaw}."
        if isinstance(part, Router):
            return self._router(part, exact, note)
        figures = {"throughput": inflow.rate}
        if isinstance(part, Server) and len(self.shares[self.sources[name][0]]) > 1:
            figures["throughput"], exact = math.nan, False
            note = "No formula: the first idle server in order takes the work, so the shares are uneven."
        if isinstance(part, Server | Delay):
            figures |= {"W": part.time.mean, "L": figures["throughput"] * part.time.mean}
        if isinstance(part, Server):
            figures["utilisation"] = min(figures["L"] / part.count, 1.0)
        return Prediction(figures, exact, note)

    def _router(self, router: Router, exact: bool, note: str) -> Prediction:
        name, rate = router.name, self.inflow[router.name].rate
        accepted = self._accepted(name)
        shares = {b: share and share * self._accepted(b) / accepted for b, share in self.shares[name].items()}
        if any(math.isnan(share) for share in shares.values()):
            exact, note = False, "No formula: the shares depend on the state of the queues."
        elif not all(self.fits[q].exact for q in self._offered_queues(name) if self._can_refuse(q)):
            exact, note = False, "Approximate, because the losses of its branches are."
        figures = {"shares": shares, "passed_rate": rate * accepted, "dropped_rate": rate * (1 - accepted)}
        return Prediction(figures, exact, note)

    def _offered_queues(self, name: str) -> list[str]:
        if isinstance(self.model[name], Router):
            return [queue for branch in self.shares[name] for queue in self._offered_queues(branch)]
        return [name] if name in self.fits else []

    def whole(self) -> Prediction:
        fits = {name: self.fits[name] for name in self.model.components if name in self.fits}
        used = {name: found for name, found in fits.items() if self.inflow[name].rate != 0} or fits
        delays = {d.name: self.inflow[d.name].rate * d.time.mean for d in self.model.of(Delay)}
        inside = {name: found.station.L for name, found in used.items()} | delays
        waiting = {name: found.station.Lq for name, found in used.items()}
        lost = sum(self.inflow[q].rate * f.station.blocking for q, f in used.items() if self._can_refuse(q))
        stable = all(found.station.stable for found in used.values())
        done = sum(self.inflow[name].rate for name in self.order if not self.shares[name])

        def per_completion(numbers: dict[str, float]) -> float:  # Little's law, over those that complete.
            total = sum(number * self.completing[name] for name, number in numbers.items())
            return math.inf if not stable else total / done if done else math.nan

        figures = {
            "W": per_completion(inside),
            "Wq": per_completion(waiting),
            "L": float(sum(inside.values())) if stable else math.inf,
            "Lq": float(sum(waiting.values())) if stable else math.inf,
            "blocking": lost / self.offered if self.offered else 0.0,
            "throughput": done,
        }
        result = Prediction(figures, *self._verdict(used), stable)
        if len(fits) == 1 and not delays:
            only = self.component(next(iter(fits)))
            if math.isclose(self.inflow[next(iter(fits))].rate, self.offered) and not self.feedback:
                result.states, result.sojourn = only.states, only.sojourn
        return result

    def _verdict(self, used: dict[str, Fit]) -> tuple[bool, str]:
        named = len(self.fits) > 1
        notes = {name: f"{name!r}: {f.note}." if named else f"{f.note}." for name, f in used.items()}
        for name, found in used.items():
            if not found.station.stable:
                return found.exact, notes[name]
        for name, found in sorted(used.items(), key=lambda item: not math.isnan(item[1].station.W)):
            if not found.exact:
                return False, notes[name]
        for name in self.order:
            if not self.shares[name] and not self._rate_is_exact(name):
                return False, f"No exact result: the arrivals at {name!r} {self.inflow[name].flaw}."
        for name in used:
            if self._can_refuse(name) and not reachable(self.sources, name).isdisjoint(self.fits):
                return False, (
                    f"W is approximate: {name!r} drops entities that have queued elsewhere, "
                    "and their times there are taken to be like everyone's."
                )
        kinds = ", ".join(dict.fromkeys(found.note for found in used.values())) or "No queues"
        if self.feedback or (named and all(f.markov and not f.markov[3] for f in used.values())):
            return True, f"Open Jackson network: {kinds}."
        return True, f"{kinds}{', plus the mean delays' if self.model.of(Delay) else ''}."


def _alike(a: Stream, b: Stream) -> bool:
    return a.flaw == b.flaw and not abs(a.scv - b.scv) > 1e-9 and not abs(a.rate - b.rate) > 1e-11 * b.rate
