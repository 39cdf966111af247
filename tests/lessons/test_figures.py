"""Every number that a lesson quotes, against the package.

`says("W is {} s", value)` finds the phrase in the notebook and compares the number that stands there, so
editing either fails. So does a number in the lesson that its test neither checks nor lists as given.
"""

from qteach.theory import mm1


def test_delay_and_load(figures):
    says = figures("02")
    says("Today W is {} s", mm1(5, 10).W)
    says("W rises to {} s", mm1(9, 10).W)
    says("Set λ to 9. Theory’s W goes to {} s", mm1(9, 10).W)
    says("Set λ to 9.9. That is only a tenth more traffic, and W is {} s", mm1(9.9, 10).W)
    says("Set μ to 20 and λ to 18.")
    says("W fell to {} s", mm1(18, 20).W)
    q = mm1(8, 10)
    says("W = {} s | Wq = {} s | one mean service, 1/μ = {} s", q.W, q.Wq, q.W - q.Wq)
    says("L = {} | Lq = {} | the mean number in service, ρ = {}", q.L, q.Lq, q.utilisation)
    says("W = {} s needs a spare capacity of 4 a second, so λ = 6", mm1(6, 10).W)
    says("idle {} % of the time", 1 - mm1(6, 10).utilisation)
    says("a mean of {} s", mm1(12, 16).W)
    says("so μ = 16. The load is now {} %", mm1(12, 16).utilisation)
    says("= {} hour, of which {} minutes is waiting", mm1(5, 6).W, 60 * mm1(5, 6).Wq)
