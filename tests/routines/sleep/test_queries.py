from datetime import date, time
from functools import partial

import pytest

from holistic.accounts.members import member_transaction
from routines.planning.choose_readiness import choose_readiness
from routines.sleep.importing import importing_sleep
from routines.sleep.merge_records import SleepRecord
from routines.sleep.queries import recent_sleep
from routines.timing.local_time import span_of


@pytest.mark.django_db
@pytest.mark.parametrize(("asleep", "mode"), [(None, "Performance"), (330, "Recovery")])
def test_readiness_counts_time_asleep_where_it_was_measured(ada, asleep, mode):
    nights = [span_of(date(2027, 1, day), time(23), time(7), ada.zone) for day in range(4, 11)]
    records = [SleepRecord(night, "fitbit", asleep) for night in nights]
    with importing_sleep(ada, records, writing=partial(member_transaction, ada)):
        pass
    day = date(2027, 1, 11)
    assert choose_readiness(day, None, [], recent_sleep(ada, day)).mode == mode
