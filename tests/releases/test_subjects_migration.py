from formulas.models import Extraction, Run
from holistic.privacy.erasure import erase_member
from tests.formulas.judging import dataset_of, outcomes, reader, run_of
from tests.releases.test_upgrade import migrate

NAMED = (
    "The column sport varies within 1 subject(s), such as ada. Each one's newest value was used."
)


def test_erasure_reaches_what_an_earlier_run_stored(transactional_db, model, ada, no_embeddings):
    model.default = reader
    run = run_of(dataset_of(("ada", "Severe pain."), ("ben", "Mild pain.")))
    Run.objects.update(warnings=[NAMED])
    migrate([("formulas", "0003_keep_lone_field_answers")])
    migrate()

    erase_member(member=ada)

    assert list(Extraction.objects.values_list("subject", "document__subject")) == [("ben", "ben")]
    assert outcomes(run) == {"ben": "Low Risk"}
    assert Run.objects.get().warnings == [NAMED.replace(", such as ada", "")]
