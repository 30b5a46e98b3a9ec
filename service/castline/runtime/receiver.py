"""How one webhook fares: which alerts it is sent next, and when one that failed is tried again."""

import logging
import math
import random
import time
from collections.abc import Callable

from prometheus_client import Counter, Gauge, Histogram

from castline.archive.deliveries import Delivery, Waiting
from castline.messages.identities import Alert
from castline.runtime import posting
from castline.runtime.webhooks import Webhook
from castline.settings import DAY

NEW_AT_ONCE, BACKLOG_AT_ONCE = 64, 16
"""New alerts have requests of their own, so that they never queue behind what an outage left."""
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS, LONGEST_RETRY_AFTER_SECONDS = 5.0, 600.0, 3600.0
JITTER = 0.2
GIVE_UP_DAYS, LEAST_ATTEMPTS = 3, 10
"""Both must be reached, so that an alert that waited while Castline was off still gets its chances."""
REST_SECONDS = 1.0
"""The backlog rests after a failure. A receiver that refuses at once would otherwise keep a core busy."""
LOG_SECONDS = 60.0

_DELAYS = 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 30, 300, 3600
_ATTEMPTS = Counter("castline_webhook_attempts", "Requests to a webhook, by their result.", ["webhook", "result"])
_ABANDONED = Counter("castline_webhook_abandoned", "Alerts that a webhook did not take for days.", ["webhook"])
_WAITING = Gauge("castline_webhook_waiting", "Alerts that a webhook has yet to take.", ["webhook"])
_LAG = Gauge("castline_webhook_lag_seconds", "The age of the oldest alert that a webhook has yet to take.", ["webhook"])
_DELAY = Histogram("castline_webhook_delay_seconds", "From an alert to its taking.", ["webhook"], buckets=_DELAYS)
_log = logging.getLogger(__name__)


class Receiver:
    def __init__(self, webhook: Webhook, clock: Callable[[], float]) -> None:
        self.webhook, self._clock, self.client = webhook, clock, posting.new_client()
        self.sending_new: set[int] = set()
        self.sending_backlog: set[int] = set()
        self.busy: set[int] = set()
        """Alerts that are being sent, or whose outcome is not yet stored."""
        self.may_have_more = False
        self._rests_until = self._warned_at = -math.inf
        self._is_reported = False
        self._taken, self._failed = (_ATTEMPTS.labels(webhook.name, result) for result in ("taken", "failed"))
        self._abandoned, self._delay = _ABANDONED.labels(webhook.name), _DELAY.labels(webhook.name)

    def room(self) -> tuple[int, int]:
        """How many more requests may start now: for new alerts, and for the backlog."""
        is_resting = self._clock() < self._rests_until
        return NEW_AT_ONCE - len(self.sending_new), 0 if is_resting else BACKLOG_AT_ONCE - len(self.sending_backlog)

    async def attempt(self, delivery: Delivery, alert: Alert | None) -> float | None:
        """Returns when to try again, or None if the delivery is over."""
        if alert is None or not self.webhook.wants(alert.cast):  # Erased, or the file has changed since.
            return None
        failure = await posting.post(self.client, self.webhook, alert)
        now = self._clock()
        if failure is None:
            self._note_success(now - alert.at)
            return None
        self._note_failure(failure.reason)
        asked = min(failure.retry_after, LONGEST_RETRY_AFTER_SECONDS)
        self._rests_until = now + max(REST_SECONDS, min(asked, LONGEST_RETRY_SECONDS))
        if delivery.attempts + 1 >= LEAST_ATTEMPTS and now - alert.at > GIVE_UP_DAYS * DAY:
            self._abandoned.inc()
            return None
        return now + max(asked, _backoff(delivery.attempts))

    def measure(self, waiting: Waiting) -> None:
        _WAITING.labels(self.webhook.name).set(waiting.alerts)
        _LAG.labels(self.webhook.name).set(0 if waiting.since is None else max(0, self._clock() - waiting.since))

    def _note_success(self, delay: float) -> None:
        self._taken.inc()
        self._delay.observe(max(0, delay))
        self._rests_until = -math.inf
        if self._is_reported:
            self._is_reported = False
            _log.info("the webhook %r takes alerts again", self.webhook.name)

    def _note_failure(self, reason: str) -> None:
        self._failed.inc()
        if time.monotonic() - self._warned_at > LOG_SECONDS:
            self._warned_at, self._is_reported = time.monotonic(), True
            _log.warning("the webhook %r did not take an alert: %s", self.webhook.name, reason)


def _backoff(earlier_failures: int) -> float:
    doubled = FIRST_RETRY_SECONDS * 2.0 ** min(earlier_failures, 32)
    return min(doubled, LONGEST_RETRY_SECONDS) * random.uniform(1 - JITTER, 1)
