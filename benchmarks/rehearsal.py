"""How much forgetting rehearsal prevents, for a briefly trained CNN without vectors. It takes minutes.

python benchmarks/rehearsal.py CONLL_FOLDER [--work output/supervised]
"""

import argparse
import random
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Corpus, Example
from tables import print_row
from thinc.api import Adam, fix_random_seed
from threadpoolctl import threadpool_limits
from training import Dataset, load_config, trained

BRIEF = {"training.max_steps": 800, "training.eval_frequency": 800, "components.idcnn_ner.adversarial": 0.0}
NEW_TEXTS, FURTHER_STEPS, BATCH_TEXTS = 200, 150, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conll", type=Path, help="the folder with eng.train, eng.testa and eng.testb")
    parser.add_argument("--work", type=Path, default=Path("output/supervised"), help="finished runs are reused")
    options = parser.parse_args()
    threadpool_limits(1)
    data = Dataset("conll2003", options.conll, options.work)
    model = trained("brief", load_config("idcnn", None, BRIEF), data).model
    print_row("testa F1", ["old labels", "new label"])
    for name, steps, rehearsing in [
        ("before", 0, False),
        ("updates", FURTHER_STEPS, False),
        ("with rehearsal", FURTHER_STEPS, True),
    ]:
        scores = with_new_label(spacy.load(model), data, steps, rehearsing=rehearsing)
        print_row(name, [f"{f1:.1f}" for f1 in scores])


def with_new_label(nlp: Language, data: Dataset, steps: int, *, rehearsing: bool) -> list[float]:
    """Train on texts in which only the weekdays are labelled, and score the old labels and the new one."""
    fix_random_seed(0)
    texts = [example.text for example in Corpus(data.docbin("train"))(nlp)]
    random.shuffle(texts)
    new = [with_weekdays(nlp, text) for text in texts[:NEW_TEXTS]]
    raw = [Example.from_dict(nlp.make_doc(text), {}) for text in texts[NEW_TEXTS:]]
    optimizer = nlp.resume_training(sgd=Adam(0.001))
    for _ in range(steps):
        nlp.update(random.sample(new, BATCH_TEXTS), sgd=optimizer)
        if rehearsing:
            nlp.rehearse(random.sample(raw, BATCH_TEXTS), sgd=optimizer)
    dev = list(Corpus(data.docbin("dev"))(nlp))
    old = [scores["f"] for label, scores in nlp.evaluate(dev)["ents_per_type"].items() if label != "DAY"]
    days = nlp.evaluate([with_weekdays(nlp, example.text) for example in dev])["ents_per_type"]["DAY"]["f"]
    return [100 * sum(old) / len(old), 100 * days]


def with_weekdays(nlp: Language, text: str) -> Example:
    doc = nlp.make_doc(text)
    days = [
        (token.idx, token.idx + len(token), "DAY")
        for token in doc
        if token.is_title and token.text.endswith("day") and token.text != "Today"
    ]
    return Example.from_dict(doc, {"entities": days})


if __name__ == "__main__":
    main()
