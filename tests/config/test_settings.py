import pytest
import yaml
from corpora import copy_demo, plain_phones

from emaflow.config.documents import read_document
from emaflow.config.paths import with_bare_names
from emaflow.config.settings import load_settings
from emaflow.core.errors import EmaflowError
from emaflow.core.resources import CONFIG, DEMO_CORPUS
from emaflow.jobs.run import Run


def load(**config):
    return load_settings({"engine": "builtin", "out": "nowhere"} | config)


def planned(**config):
    return Run({"engine": "builtin", "out": "nowhere"} | config)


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
        (defined(like="text-mono", clustering="shared"), "clustering would have no effect"),
        (defined(like="text-mono", rounds=9), "rounds would have no effect"),
        (defined(like="text-mono", beam=1), "beam would have no effect"),
        (defined(like="text-mono", training={"mdl_factor": 2}), "mdl_factor would have no effect"),
        (defined(like="audio-best", training={"mdl_factor": 2}), "training.mdl_factor would have no effect"),
        (defined(like="both-quin", training={"network_effort": 2}), "network_effort would have no effect"),
        (defined(like="audio-l-ctx", clustering="shared"), "clustering would have no effect"),
        (defined(like="audio-quin", bigram="corpus"), "needs recogniser bigram"),
        (defined(like="text-best", encoder="x"), "encoder would have no effect"),
        (defined(like="both-quin", rounds=0), "less than the minimum"),
        (defined(predictions="absent"), "absent is not a folder"),
        (defined(predictions=".", rounds=2), "rounds would have no effect"),
        ({"out": str(DEMO_CORPUS / "results")}, "inside the corpus"),
        ({"engine": "hts", "hts": {"bin_dir": "/no/such/folder"}}, "/no/such/folder"),
        ({"engine": "auto", "hts": {"bin_dir": "/no/such/folder"}}, "HERest"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(config, message):
    with pytest.raises(EmaflowError, match=message):
        planned(**config)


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
    stages = planned(corpus=corpus, run="both-quin").jobs["train_hmms"]
    assert any(name.startswith("lsf-acoustic-quin") for name in stages)


@pytest.mark.parametrize(("paper", "models"), [("ling2010", 13), ("benyoussef2009", 10)])
def test_a_papers_conditions_share_their_models(paper, models):
    run = planned(**read_document(CONFIG / f"{paper}.yaml"))
    assert (len(run.trials), len(run.jobs["train_hmms"])) == (20, models)


def test_networks_are_shared_and_the_oracle_is_trained_only_when_asked_for():
    assert "train_oracle" not in planned(run="text-best").jobs
    jobs = planned(run="text-best, text-best-natural").jobs
    assert (len(jobs["prepare_network"]), len(jobs["train_oracle"])) == (1, 1)


def test_the_folds_and_conditions_of_a_run_share_one_analysis_of_the_audio():
    one, many = planned(run="audio-best").jobs, planned(run="audio-best, both-best", split="kfold").jobs
    assert len(many["prepare_network"]) == 10
    assert many["extract_features"].keys() == one["extract_features"].keys()
    assert len(many["analyse_copies"]) == len(one["analyse_copies"])


def test_shared_and_inherited_settings_that_do_not_apply_are_passed_over():
    config = defined(like="audio-ctx-r", recogniser="triphone")
    config["conditions"]["audio-ctx-r"] = {"bigram": "corpus"}
    (mine,) = load(**config, training={"network_effort": 2, "mdl_factor": 2}).conditions
    assert (mine.caveats, mine.training.mdl_factor) == ((), 2)


def test_the_demo_needs_no_download_and_any_other_corpus_gets_the_best(tmp_path):
    assert not load().encoders
    other = load(corpus={"root": str(copy_demo(tmp_path, 4))})
    assert [condition.name for condition in other.conditions] == ["text-best", "both-best", "audio-best"]
    assert other.encoders == {"openai/whisper-small"}


def test_every_named_condition_is_valid():
    names = list(read_document(CONFIG / "conditions.yaml")["conditions"])
    assert [condition.name for condition in load(run=names).conditions] == names


def test_a_setting_renames_only_the_models_that_use_it():
    before = planned(run="text-quin").jobs["train_hmms"]
    after = planned(run="text-quin", training={"mdl_factor": 2, "dependent_passes": 9}).jobs["train_hmms"]
    assert [name.split("-")[2] for name in before.keys() - after.keys()] == ["quin"]


def test_folds_and_the_learning_curve_multiply_the_trials():
    run = planned(run="text-mono", split={"kind": "kfold", "folds": 2}, learning_curve=[0.5])
    names = [trial.name for trials in run.trials.values() for trial in trials]
    assert names == [f"text-mono{size}.fold{fold}" for size in ("", "@50") for fold in (1, 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_reads_alike_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text("out: résultats\r\nhts:\r\nsplit: none\r\n", encoding=encoding)
    settings = load(**read_document(tmp_path / "c.yaml"))
    assert (settings.out.name, settings.conditions[0].split.kind) == ("résultats", "none")


def test_the_config_that_a_run_writes_plans_the_same_and_the_shown_one_names_no_folder():
    conditions = {"mine": {"like": "audio-l-ctx-closed", "rounds": 3, "training": {"context_passes": 5}}}
    first = planned(
        run="mine,audio-best", conditions=conditions, training={"context_passes": 2}, learning_curve=[0.5]
    )
    again = Run(yaml.safe_load(yaml.safe_dump(first.settings.document)))
    assert again.settings.conditions == first.settings.conditions
    assert list(map(repr, again.publications)) == list(map(repr, first.publications))
    assert str(DEMO_CORPUS.parent) not in str(with_bare_names(first.settings.document))
