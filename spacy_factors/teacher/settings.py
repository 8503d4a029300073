"""The teacher's settings that are not learnt. `benchmarks/ablations.py` measures what each kind of evidence adds."""

from dataclasses import dataclass

# Names a file of weights to use in place of the rule that ships, as cross-validation needs.
RULE_VARIABLE = "SPACY_FACTORS_RULE"


@dataclass(frozen=True)
class Evidence:
    """What the rule may use. Each is off for some users, such as those without an encoder, and can be for an ablation.

    name:    the label's name or description.
    guesses: the masked language model's guesses at each phrase's class.
    traits:  the tagger's learnt projection of the default encoders' states, which helps to find a name's bounds.
    scorer:  the second network. Without it, a span's probability is the tagger's.
    extent:  the last stage, which moves the class's edge.
    slang:   in a corpus that is too large to read whole, a second judgement by its word vectors alone.
    """

    name: bool = True
    guesses: bool = True
    traits: bool = True
    scorer: bool = True
    extent: bool = True
    slang: bool = True


@dataclass(frozen=True)
class Adaptation:
    """How answers, counter-examples and labelled texts move the phrases that are like theirs.

    The first five are the prior variances of the parts of a phrase's shift, in squared log odds.

    linear:       a direction among the phrases' features.
    local:        a shift that only near phrases share.
    alone:        a shift that no other phrase shares, as for an exception.
    bias:         a shift of all phrases.
    slope:        a shift in proportion to the rule's own log odds.
    own:          how far a yes, or being a seed, moves the term's own mentions.
    yes_weight:   what a yes counts, beside a no. A no may be about a name's bounds or other senses, and not its class.
    model_weight: what a language model's answer counts, beside a person's.
    """

    linear: float = 16.0
    local: float = 4.0
    alone: float = 4.0
    bias: float = 0.8
    slope: float = 0.03
    own: float = 2.0
    yes_weight: float = 2.5
    model_weight: float = 0.7


@dataclass(frozen=True)
class Listing:
    """How a label's `terms` move the phrases.

    surest:       the listed share of this many phrases is taken for the share of the class that the list has.
    count_weight: how far a phrase's log count adds to its log odds in choosing them.
    compared:     how many of the likeliest phrases are compared with the list, in this many `rounds`.
    most_gained:  the most log odds that being listed adds, and twice the least. most_lost: the most that absence costs.
    """

    surest: int = 30
    count_weight: float = 0.3
    compared: int = 700
    rounds: int = 4
    most_gained: float = 3.0
    most_lost: float = 1.5


@dataclass(frozen=True)
class Fitting:
    """The tagger that is fitted to labelled texts.

    fewest:     the labelled entities of a label that it needs.
    half_trust: with this many entities of a label, it counts half as much as it ever does, which is `trust`.
    scales:     the lengths of a token's state, of its word's mean state and of its word's vector, as inputs.
    taggers:    how many are fitted, each from another random start. Their log odds are averaged.
    passes:     over the labelled tokens, as far as the bounds on the `steps` allow.
    """

    fewest: int = 20
    half_trust: float = 60.0
    trust: float = 0.75
    scales: tuple[float, float, float] = (16.0, 8.0, 8.0)
    taggers: int = 3
    width: int = 64
    dropout: float = 0.4
    decay: float = 0.5
    learn_rate: float = 0.005
    passes: int = 10
    steps: tuple[int, int] = (150, 1500)


@dataclass(frozen=True)
class TeacherSettings:
    """entity:        a span above this probability is an entity. For the best F1, it is about half of that F1 or more.
    possible:      training sometimes takes a span above this probability for an entity.
    sharpness:     how fast that share rises with the span's log odds. It is a half at `entity`.
    whole_name:    a mention of an accepted term is an entity if the tagger gives its bounds this probability.
    further_seeds: how many accepted, listed or labelled names may join the seeds.
    """

    entity: float = 0.35
    possible: float = 0.08
    sharpness: float = 2.0
    whole_name: float = 0.3
    further_seeds: int = 12
    evidence: Evidence = Evidence()
    adaptation: Adaptation = Adaptation()
    listing: Listing = Listing()
    fitting: Fitting = Fitting()
