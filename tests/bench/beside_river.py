"""Each hand-written learner beside river's own models, on the same simulated users, tested on an event before learning it."""

import random
from functools import cache, partial

from river import linear_model, metrics, multiclass, neighbors, optim

from learners.online.corrections import LABELS, NOTHING, CorrectionLearner, first_opinion
from learners.online.kept import DROPPED, KEPT, KeptLearner
from learners.online.routing import RoutingLearner
from learners.reading.window import Said
from learners.text.words import tokens
from tests.bench.common import fresh_home, grouped, show
from tests.bench.learners import FRAMES, PHRASES, TASTES
from tests.support.cli import ANSWER


class Adapted:
    """A river model on the same inputs: the vector, the words, and the reader's first opinion."""

    def __init__(self, model, labels=None, scale=1.0):
        self.model, self.labels, self.scale = model, labels, scale

    def _features(self, x):
        words = tokens(x["text"])
        return dict(enumerate((x["vector"] * self.scale).tolist())) | dict.fromkeys(
            words, 0.4 * self.scale * len(words) ** -0.5
        )

    def predict_one(self, x):
        found = self.model.predict_one(self._features(x))
        return self.labels[found is None or found >= 0.5] if self.labels else found

    def learn_one(self, x, y):
        self.model.learn_one(self._features(x), bool(self.labels.index(y)) if self.labels else y)


class OnThePrior(Adapted):
    """Starts from the reader's log odds, as the learner for corrections must."""

    def __init__(self, rate):
        super().__init__(linear_model.SoftmaxRegression(optim.SGD(rate)))
        for label in LABELS:
            self.model.weights[label][f"prior:{label}"] = 1000.0  # a large weight on a small feature hardly moves

    def _features(self, x):
        return super()._features(x) | {
            f"prior:{label}": odds / 1000 for label, odds in zip(LABELS, x["prior"], strict=True)
        }


def progressive(make, streams, skip):
    accuracy = metrics.Accuracy()
    for stream in streams:
        model = make()
        for number, (x, y) in enumerate(stream):
            if number >= skip:
                accuracy.update(y, model.predict_one(x))
            model.learn_one(x, y)
    return accuracy.get()


def shuffled(name, seed, count):
    stream = [(topic, text) for topic, texts in grouped(name).items() for text in texts]
    return random.Random(seed).sample(stream, count)


def routing(example):
    streams = [
        [
            (example(text), str(list(grouped("worlds.txt")).index(world)))
            for world, text in shuffled("worlds.txt", seed, 150)
        ]
        for seed in range(3)
    ]
    models = {
        "heedful": partial(RoutingLearner, 384),
        **{
            f"softmax_{rate}": lambda rate=rate: Adapted(linear_model.SoftmaxRegression(optim.SGD(rate)))
            for rate in (0.3, 1, 3)
        },
        "passive_aggressive": lambda: Adapted(
            multiclass.OneVsRestClassifier(linear_model.PAClassifier(learn_intercept=False))
        ),
        "neighbours": lambda: Adapted(neighbors.KNNClassifier(5, neighbors.LazySearch(1000))),
    }
    show("routing", **{name: progressive(make, streams, 30) for name, make in models.items()})


def kept(example):
    streams = [
        [
            (example(text), KEPT if topic in tastes[n >= 90] else DROPPED)
            for n, (topic, text) in enumerate(shuffled("kept.txt", seed, 180))
        ]
        for seed, tastes in enumerate(TASTES.values())
    ]
    binary = partial(Adapted, labels=[DROPPED, KEPT])
    models = {
        "heedful": partial(KeptLearner, 384),
        **{
            f"logistic_{rate}": lambda rate=rate: binary(linear_model.LogisticRegression(optim.SGD(rate)))
            for rate in (1, 3, 10)
        },
        "adagrad": lambda: binary(linear_model.LogisticRegression(optim.AdaGrad(1))),
        "passive_aggressive": lambda: binary(linear_model.PAClassifier(C=10)),
    }
    show("kept", **{name: progressive(make, streams, 30) for name, make in models.items()})


def corrections(home):
    @cache
    def example(text):
        remark = home.local.understand([Said(False, ANSWER), Said(True, text)]).remarks[0]
        return first_opinion(text, remark, home.encoder.vector(text))

    others = [text for texts in grouped("worlds.txt").values() for text in texts[:10]]
    for name, make in {
        "heedful": partial(CorrectionLearner, 384),
        **{f"softmax_{r}": partial(OnThePrior, r) for r in (3, 6, 12)},
    }.items():
        found, spared = metrics.Accuracy(), metrics.Accuracy()
        for seed in range(3):
            model, rng = make(), random.Random(seed)
            for kind, phrase in PHRASES.items():
                for number, frame in enumerate(rng.sample(FRAMES, len(FRAMES))):
                    x = example(frame.format(phrase))
                    model.learn_one(x, kind) if number < 3 else found.update(kind, model.predict_one(x))
            for text in others:
                spared.update(NOTHING, model.predict_one(example(text)))
        show(f"corrections: {name}", private_phrase=found.get(), false_alarms=1 - spared.get())


def main():
    with fresh_home() as cli:
        example = cache(
            lambda text: {"text": text, "vector": cli.home.encoder.vector(text), "kind": "fact", "confidence": 0.9}
        )
        routing(example)
        kept(example)
        corrections(cli.home)


if __name__ == "__main__":
    main()
