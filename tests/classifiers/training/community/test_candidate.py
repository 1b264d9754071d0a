from dataclasses import replace

import numpy as np
import pytest

from tests.admin.learning_fixture import REVIEW, jargon, judged_by_score, uses_of
from tests.fakes.classifier import FixedClassifier
from upstander.classifiers.community.inputs import ImageInput, Sample, TextInput
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.images.network import encode_features
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.training.community.candidate import Comparison, fit_candidate
from upstander.classifiers.training.community.folds import folds, with_duplicate_groups
from upstander.domain.label import Origin
from upstander.domain.picture import Picture


@pytest.fixture
def classifier():
    return FixedClassifier()


def numbered(samples):
    return [
        replace(sample, label_id=number, duplicate_group=number) for number, sample in enumerate(samples, 1)
    ]


def of_scores(scored, origin=Origin.FLAGGED):
    return [Sample(TextInput("", score), abusive, origin) for score, abusive in scored]


@pytest.fixture
def of_texts(classifier):
    def samples(rows, origin=Origin.WRITTEN):
        verdicts = classifier.classify([text for text, _ in rows])
        return [
            Sample(TextInput.of(normalise(text), verdict), abusive, origin)
            for (text, abusive), verdict in zip(rows, verdicts, strict=True)
        ]

    return samples


@pytest.fixture
def fit(classifier):
    return lambda samples, *live: fit_candidate(numbered(samples), classifier, REVIEW, *live)


@pytest.fixture
def score(classifier):
    return lambda model, text: model.adjust(classifier, [text], classifier.classify([text]))[0].score


def at(model, *scores):
    return model.score([TextInput("", score) for score in scores], None)


def test_scores_alone_move_the_line_and_keep_the_order(fit):
    candidate = fit(of_scores(judged_by_score(0.8)))
    assert candidate.outcome is Comparison.BETTER
    assert candidate.new.false_alarms < candidate.old.false_alarms / 2
    assert candidate.learnt[0].startswith("The line is higher here.")
    assert (at(candidate.model, REVIEW + 0.05, 0.93) >= REVIEW).tolist() == [False, True]
    assert (np.diff(at(candidate.model, *np.linspace(0.001, 0.999, 200))) > 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_do_not_move_a_line_that_is_right(fit, seed):
    assert fit(of_scores(judged_by_score(REVIEW, 200, wrong=0.2, seed=seed))).outcome is Comparison.NO_BETTER


def test_reports_do_not_drag_the_line_down_though_unflagged_offers_do(fit):
    flagged = of_scores(judged_by_score(REVIEW, 60, wrong=0.1))
    missed = [(score, True) for score in np.linspace(REVIEW - 0.2, REVIEW - 0.01, 40)]
    assert fit(flagged + of_scores(missed, Origin.REPORTED)).outcome is Comparison.NO_BETTER
    assert at(fit(flagged + of_scores(missed, Origin.OFFERED)).model, REVIEW - 0.1) >= REVIEW


def test_a_model_must_beat_the_live_one_on_labels_that_neither_has_seen(fit):
    first, second = (of_scores(judged_by_score(0.8, seed=seed)) for seed in (0, 1))
    live = fit(first).model
    contrary = of_scores([(REVIEW + 0.02, False)] * 20 + [(0.95, True)] * 20)
    candidate = fit(first + contrary, live, len(first))
    assert (candidate.outcome, candidate.new.total) == (Comparison.NO_BETTER, 40)
    assert fit(first + second, CommunityModel(), len(first)).outcome is Comparison.BETTER


def test_labels_that_would_spoil_a_plain_sentence_are_refused_or_weakened(fit, of_texts, score):
    plain = "Thanks so much, that fixed it"
    assert plain in sentences().gate.harmless
    texts = [text for text, _ in jargon()]
    rows = [(text, False) for text in texts] + [(f"{plain}, {text}", True) for text in texts]
    candidate = fit(of_texts(rows, Origin.IMPORTED))
    assert score(candidate.model, plain) < REVIEW
    assert (
        candidate.outcome is Comparison.UNSAFE or score(replace(candidate.model, strength=1), plain) >= REVIEW
    )


def test_the_fixed_sentences_are_never_fitted_on():
    gate, anchors = sentences().gate, sentences().anchors
    assert not {*map(normalise, gate.harmless + gate.abusive)} & {
        *map(normalise, anchors.harmless + anchors.abusive)
    }


def test_slang_is_flagged_in_new_sentences_and_disguises_but_never_removed(fit, of_texts, score, classifier):
    model = fit(of_texts([(text, True) for text in uses_of("snorvel")])).model
    for text in ("tom is one big snorvel", "U SN0RVEL", "you are snooooorvels"):
        assert score(CommunityModel(), text) < REVIEW
        assert REVIEW <= score(model, text) < 0.85
    for text in ("tom is one big fan", "you are snorkelling today?", "what does snorvel even mean?"):
        assert score(model, text) < REVIEW
    assert model.explain(classifier, "honestly tom is one big snorvel")[0] == "snorvel"


def test_an_everyday_word_stays_harmless_in_its_everyday_sense(fit, of_texts, score):
    model = fit(of_texts([(text, True) for text in uses_of("carrot")])).model
    assert score(model, "tom is such a carrot") >= REVIEW
    for text in ("i put a carrot in the stew", "do we have any carrots?", "my rabbit ate the carrot"):
        assert score(model, text) < REVIEW


def test_teaching_reaches_what_the_early_exit_passes(fit, of_texts, score, classifier):
    text = "i think gus is in the blue room today"
    assert len(classifier.classify([text])[0].scorers) == 1
    model = CommunityModel.from_bytes(fit(of_texts(jargon())).model.to_bytes())
    assert score(model, text) >= REVIEW
    assert score(model, "") == 0


def test_near_duplicates_stay_on_one_side(fit, of_texts):
    raid = [(f"everyone join the quarrel in the old hall at nine, code {n}", True) for n in range(30)]
    samples = with_duplicate_groups(numbered(of_texts(raid + [(text, False) for text in uses_of("cat")])))
    assert len(set(folds(samples)[:30])) == 1
    assert len({sample.duplicate_group for sample in samples}) == 11
    assert fit(samples).outcome is not Comparison.BETTER


def test_pictures_like_abusive_ones_go_to_review_and_others_do_not(fit, classifier):
    random = np.random.default_rng(0)
    mocked, pets, unrelated = random.normal(size=(3, 64))

    def like(subject):
        return encode_features(subject + random.normal(scale=0.45, size=64))

    samples = [
        Sample(TextInput("", 0.0, {}), subject is mocked, Origin.IMPORTED, ImageInput(0.05, like(subject)))
        for subject in (mocked, pets) * 12
    ]
    candidate = fit(samples)
    assert candidate.outcome is Comparison.BETTER

    model = CommunityModel.from_bytes(candidate.model.to_bytes())
    insult = "you are a stupid worthless idiot"
    shown = (("", mocked), ("", pets), ("", unrelated), (insult, pets))
    pictures = [Picture(words, b"", like(subject), 0.15, b"") for words, subject in shown]
    *wordless, captioned = model.judge_pictures(classifier, pictures)
    assert [verdict.decision for verdict in wordless] == ["review", "allow", "allow"]
    assert captioned.score == pytest.approx(classifier.classify([insult])[0].score, abs=1e-4)


def test_words_in_a_picture_are_judged_by_what_was_taught(fit, of_texts, classifier):
    model = fit(of_texts([(text, True) for text in uses_of("snorvel")])).model
    [verdict] = model.judge_pictures(classifier, [Picture("tom is one big snorvel", b"", b"", 0.0, b"")])
    assert verdict.decision == "review"


def test_neither_a_victims_name_nor_another_languages_grammar_is_taken_for_slang(fit, of_texts):
    about = ("{} eats alone again", "who invited {}", "{} should just leave", "we made a chat without {}")
    about += ("nobody sit with {}", "did you see what {} wore", "{} has no friends", "keep {} out of it")
    reports = of_texts([(text.format("xandrel"), True) for text in about], Origin.REPORTED)
    malay = (
        "awak tak guna",
        "awak memang teruk",
        "semua benci awak",
        "awak balik kampung saja",
        "diam la awak",
    )
    malay += ("muka macam beruk", "tiada siapa suka dia", "pergi jauh sikit", "menyusahkan orang sahaja")
    for samples in (reports, of_texts([(text, True) for text in malay])):
        assert fit(samples).model.slang.terms == {}


def test_two_words_are_taught_in_turn_in_another_language(fit, of_texts):
    uses = ("dia tu {}", "memang {} betul", "diam la {}", "semua tahu abang {}", "pergi main jauh {}")
    uses += ("budak {} ni", "dasar {}", "siapa jemput {} ini", "keluar sekarang {}", "jangan jadi {}")
    samples = of_texts([(use.format(word), True) for word in ("gedubak", "senchoi") for use in uses])
    assert sorted(fit(samples).model.slang.terms) == ["gedubak", "senchoi"]
