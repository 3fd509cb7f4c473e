"""What a query asks for. It has no operators: everything in it is a word."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo

from holistic.text.words import fold
from memory.recall.ranking import terms
from memory.recall.ranking.dates import named_periods
from memory.recall.ranking.index import Index, Rows, speaker_term
from memory.recall.ranking.vocabulary import ASKS_WHEN

MAX_PERIODS = 50


@dataclass(frozen=True)
class Query:
    terms: list[str]
    speakers: list[Rows]
    """The messages of each speaker that it names, in the order named."""
    periods: list[tuple[float, float]]
    """When each named period's first and last days begin, as timestamps."""
    asks_when: bool


def read_query(text: str, index: Index, now: datetime) -> Query:
    """Days are reckoned in the time zone of `now`."""
    folded, words = fold(text), terms.search_words(text)
    stems = list(dict.fromkeys(terms.topic_stems(words)))
    by_speaker = {stem: index.postings.find(speaker_term(stem))[0] for stem in stems}
    # People say each other's names, so as a word a name finds the wrong person's messages.
    topic = [stem for stem in stems if not len(by_speaker[stem])] or stems
    times = index.messages["time"]
    first, last = (datetime.fromtimestamp(int(at), UTC).year for at in (times.min(), times.max()))
    periods = named_periods(folded, years=range(first, last + 1), today=now.date())
    return Query(
        terms=list(dict.fromkeys([*topic, *terms.prefixes(topic)] or words)),
        speakers=[rows for rows in by_speaker.values() if len(rows)],
        periods=[
            (_midnight(start, now.tzinfo), _midnight(end, now.tzinfo))
            for start, end in periods[:MAX_PERIODS]
        ],
        asks_when=bool(ASKS_WHEN.search(folded)),
    )


def reads_as_english(text: str) -> bool:
    """The embedding model knows English. Its vectors for other scripts are noise."""
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(letter.isascii() for letter in letters) > len(letters)


def _midnight(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day, time.min, zone).timestamp()
