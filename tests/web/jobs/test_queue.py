from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.teams.accounts import named_account


def steps(*needs):
    return [
        Job(kind="step", key=str(n), needs=list(keys), title="t") for n, keys in enumerate(needs)
    ]


def fall_silent():
    Job.objects.update(touched=timezone.now() - timedelta(hours=1))
    queue.recover()


def state(run):
    run.refresh_from_db()
    return run.state


def test_jobs_wait_for_their_needs(project, owner, broker):
    run = queue.submit(project, owner, steps("", "", "01"))
    first, second = (queue.claim(broker.pop()) for _ in range(2))
    queue.finish(first, lambda: None)
    assert (broker, state(run)) == ([], "running")
    queue.finish(second, lambda: None)
    queue.finish(queue.claim(broker.pop()), lambda: None)
    assert state(run) == "finished"


def test_a_message_delivered_twice_is_claimed_once(project, owner, broker):
    queue.submit(project, owner, steps(""))
    assert [queue.claim(broker[0]) is not None for _ in range(2)] == [True, False]


def test_only_the_latest_attempt_may_commit(project, owner, broker):
    queue.submit(project, owner, steps(""))
    lost = queue.claim(broker.pop())
    fall_silent()
    current, committed = queue.claim(broker.pop()), []
    assert (queue.beat(lost), queue.beat(current)) == (False, True)
    queue.fail(lost, "too late")
    queue.finish(lost, lambda: committed.append("lost"))
    queue.finish(current, lambda: committed.append("current"))
    assert committed == ["current"]


def test_a_lost_message_is_sent_again(project, owner, broker):
    queue.submit(project, owner, steps(""))
    pk = broker.pop()
    fall_silent()
    assert broker == [pk]


def test_a_step_that_keeps_killing_workers_fails_but_restarts_do_not_count(project, owner, broker):
    run = queue.submit(project, owner, steps(""))
    for _ in range(5):
        queue.hand_back(queue.claim(broker.pop()))
        queue.recover()
    for _ in range(queue.MOST_ATTEMPTS):
        queue.claim(broker.pop())
        fall_silent()
    assert (state(run), broker) == ("failed", [])
    assert "stopped its worker" in run.error


def test_cancel_beats_a_late_finish(project, owner, broker):
    run = queue.submit(project, owner, steps("", "0"))
    job = queue.claim(broker.pop())
    queue.cancel(run)
    assert not queue.beat(job)
    queue.finish(job, lambda: pytest.fail("committed after the cancel"))
    assert (state(run), broker) == ("cancelled", [])


def test_one_users_many_steps_hold_up_nobody(project, owner, broker, settings):
    settings.STEPS_PER_USER = 2
    queue.submit(project, owner, steps(*[""] * 50))
    queue.submit(project, named_account("colleague"), [Job(kind="step", key="other")])
    queue.submit(project, owner, [Job(kind="import")])
    assert len(broker) == 4


def test_a_step_that_two_runs_share_waits_for_its_twin(project, owner, broker):
    for _ in range(2):
        queue.submit(project, owner, steps(""))
    [first] = broker
    queue.finish(queue.claim(first), lambda: None)
    assert len(broker) == 2


def test_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)  # exits if they do not
