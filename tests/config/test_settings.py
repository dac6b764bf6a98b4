import pytest
from corpora import copy_demo, plain_phones

from emaflow.config.documents import read_document
from emaflow.config.plan import Plan
from emaflow.config.settings import load_settings
from emaflow.core.errors import EmaflowError
from emaflow.core.resources import CONFIG, DEMO_CORPUS


def load(**config):
    return load_settings({"engine": "builtin", "out": "nowhere"} | config)


def defined(**entry):
    return {"run": ["mine"], "conditions": {"mine": entry}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"engin": "hts"}, "engin: unknown key. Did you mean 'engine'"),
        ({"corpus": {"rot": "x"}}, "corpus.rot: unknown key. Did you mean 'root'"),
        ({"corpus": "folder"}, "corpus: 'folder' should be a section"),
        ({"engine": "htk"}, "Did you mean 'hts'"),
        ({"run": ["both-quinn"]}, "no condition 'both-quinn'. Did you mean 'both-quin'"),
        ({"conditions": {"both-quinn": {"rounds": 2}}}, "Did you mean 'both-quin'"),
        ({"conditions": {"../up": {"input": "text"}}}, "may hold only letters"),
        ({"split": "kfolds"}, "Did you mean 'kfold'"),
        ({"classes": {"given": [["a", False]]}}, "Put it in quotes"),
        (defined(like="text-quin", contxt="full"), "Did you mean 'context'"),
        (defined(like="mine"), "in a circle"),
        (defined(like="audio-quin", context="full"), "no linguistic contexts"),
        (defined(like="text-quin", dependency="global"), "needs audio"),
        (defined(like="audio-best", rounds=2), "rounds would have no effect"),
        (defined(input="audio"), "a recogniser"),
        (defined(like="audio-best", adapt_from="absent"), "absent does not exist"),
        ({"out": str(DEMO_CORPUS / "results")}, "inside the corpus"),
        ({"engine": "hts", "hts": {"bin_dir": "/no/such/folder"}}, "/no/such/folder"),
        ({"engine": "auto", "hts": {"bin_dir": "/no/such/folder"}}, "HERest"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(config, message):
    with pytest.raises(EmaflowError, match=message):
        load(**config)


def test_all_mistakes_are_named_at_once():
    with pytest.raises(EmaflowError, match=r"(?s)engin: .*shards: "):
        load(engin="hts", shards=0)


def test_a_condition_that_the_corpus_cannot_support_is_refused_or_left_out(tmp_path):
    corpus = {"root": str(plain_phones(copy_demo(tmp_path / "corpus", 4)))}
    with pytest.raises(
        EmaflowError, match=r"(?s)text-full needs linguistic.*would work: text-mono, text-quin, text-mono"
    ):
        load(corpus=corpus, run="text-full, text-quin")
    settings = load(corpus=corpus, run="text-full, both-quin", skip_unsupported=True)
    assert list(settings.skipped) == ["text-full"]
    assert Plan(settings).trials["both-quin"].listener.startswith("lsf-acoustic-quin")


@pytest.mark.parametrize(("paper", "models"), [("ling2010", 13), ("benyoussef2009", 10)])
def test_a_papers_conditions_share_their_models(paper, models):
    plan = Plan(load(**read_document(CONFIG / f"{paper}.yaml")))
    assert (len(plan.trials), len(plan.models)) == (20, models)
    assert len({trial.listener for trial in plan.trials.values() if trial.condition.input == "both"}) <= 1


def test_a_setting_renames_only_the_models_that_use_it():
    before = Plan(load(run="text-quin"))
    after = Plan(load(run="text-quin", training={"mdl_factor": 2, "dependent_passes": 9}))
    assert [name.split("-")[2] for name in before.models.keys() - after.models.keys()] == ["quin"]


def test_folds_and_the_learning_curve_multiply_the_trials():
    plan = Plan(load(run="text-mono", split={"kind": "kfold", "folds": 2}, learning_curve=[0.5]))
    assert list(plan.trials) == [f"text-mono{size}.fold{fold}" for size in ("", "@50") for fold in (1, 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_reads_alike_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text("out: résultats\r\nhts:\r\nsplit: none\r\n", encoding=encoding)
    settings = load(**read_document(tmp_path / "c.yaml"))
    assert (settings.out.name, settings.conditions[0].split.kind) == ("résultats", "none")


def test_provenance_names_no_folder():
    assert str(DEMO_CORPUS.parent) not in str(load(run="audio-l-ctx-closed,audio-best").provenance())
