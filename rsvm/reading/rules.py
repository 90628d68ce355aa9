"""All that the names of columns are taken to mean. The patterns are for words in lower case."""

import re

from rsvm.reading import scales
from rsvm.reading.notation import ABOVE, BELOW, EITHER, MEASURED

ERROR = "errors?|errs?|uncertaint(y|ies)|uncert|unc"
SIGMA = (
    "sigmas?|sig|σ|s d|sd|s e|se|sem|st ?dev|stddev|stdv|std|stderr|standard (deviation|dev|error)"
)

# Each meaning, with its sure words and its weak ones. A column with a sure word is paired, or stops
# the run. A weak word counts only if the rest of the name is another column's.
MARKERS = {
    # What the column holds. Of two in one name, as in `x_err_var`, the first here counts.
    "signal to noise": ("over err(or)?", "snr|s n"),
    "lower margin": ("lcl|lci|ci(lo|low|lower)", ""),
    "upper margin": ("ucl|uci|ci(hi|high|up|upper)", ""),
    "margin": (
        "margins? of errors?|moe|mo e|ci|cri|hdi|hpd"
        "|(confidence|credible|uncertainty|conf) (interval|int|limit|bound)s?",
        "margin",
    ),
    "inverse variance": ("ivar|inv ?var|inverse variance", ""),
    "variance": ("variance|var", ""),
    "correlation": ("", "corr?|correl|correlation|rho|ρ"),
    "covariance": ("covariance", "cov|covar"),
    "variation": ("rsd|rse|coefficient of variation", "cv"),
    "detection limit": ("lod|l?loq|mdl|detection limit|limit of (detection|quantification)", "dl"),
    "censored": ("censored|uplim|upperlim|ulim|lolim|llim|bdl|nondetect", "ul|cens?"),
    "detected": ("", "detected|detect|det"),
    "flag": ("", "flag|qual|qualifier|remark|operator|l"),
    "replicate": ("", "rep|repl|replicate|repeat|dup|run|trial|take|reading|measurement|meas|r"),
    "sigma": (SIGMA, ""),
    "error": (f"{ERROR}|±|c?msig(com)?", ""),
    # May be an uncertainty, of a kind that the name does not give.
    "doubtful": ("", "[bdesupq]|delta|δ|pm|rmse?|mad|iqr|tol|tolerance|precision|accuracy|spread"),
    # What qualifies those.
    "lower": ("", "lo|low|lower|lb|lwr|min|minimum|minus|neg|down|dn|m"),
    "upper": ("", "hi|high|upper|ub|upr|max|maximum|plus|pos|up"),
    "confidence": ("", "conf|confidence|cl|interval"),
    "limit": ("", "lim|limit"),
    "relative": ("", "rel|relative"),
    "fraction": ("", "frac|fractional|fraction"),
    "percent": ("", "%|pct|perc|percent|percentage"),
    "systematic": ("", "sys|syst|systematic"),
    "number": ("", r"\d+(\.\d+)?|one|two|three"),
    "coverage": ("", "k"),
    "statistical": ("", "stat|statistical|dev|deviation"),
    "filler": ("", "abs|absolute|standard|total|int|prop|ext|bars?|bound|is|of|on|vs|and"),
}
KINDS = list(MARKERS)[: list(MARKERS).index("doubtful") + 1]
# Words that a value's name may have, and its error's lack.
VALUE_WORDS = re.compile(
    "mean|avg|average|median|val|value|est|estimate|conc|concentration|result|obs|observed|best"
    "|rawvalue"
)
# Spellings in which the punctuation matters.
REWRITES = [
    (r"\+/-|\+-", "±"),
    (r"((?<![^\W_])(?<![.^])|(?<=err)|(?<=error))([123])s(?![a-z])", r"\2sigma"),
    (r"(?-i:[iI]Var)", "ivar"),
    (r"^(stat|syst?) ?([-+])$", r"\1 err\2"),
    (rf"({SIGMA}|err) ?(\^2|²)", " variance"),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?\+(?=[)\]]|$| \()|(?<![^ _(])\+(?={ERROR})", " err plus "),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?-(?=[)\]]|$| \()|(?<![^ _(])-(?={ERROR})", " err minus "),
    (r"^u\(", "unc("),
]
# Markers that are written without a break, as in `pl_masserr1` and `dx`.
GLUED = re.compile(
    r"errors?|err|ivar|sigma|sig|stdev|std|unc|(sd|lim|corr?|var)(?![a-z])|^(?-i:[de]|s(?=[xyz]$))",
    re.I,
)
# Conventions that mark a column by changing its value's name: how, and what the column then holds.
COMPANIONS = [
    (r"^[Mm](?=[Pp]?_)|M(?![A-Za-z])|(?<=\d)m(?=\d|$)", "E", scales.UNKNOWN),  # the US census
    (r"^vi$", "yi", scales.VARIANCE),  # meta-analyses
    (r"^sei$", "yi", scales.ONE_SIGMA),
]
LEVELS = (68, 68.27, 68.3, 80, 90, 95, 95.4, 99, 99.7)  # that need no % sign
# Unlike `min` and `high`, these seldom begin or end the name of an ordinary column.
ENDS = re.compile(r"\b(lo|hi|lower|upper|lb|ub|lwr|upr)\b")
# Unlike `rep`, these also number different quantities, as in `petroR50`.
PERHAPS_REPLICATES = re.compile(r"\b(r|run|trial|take|reading|meas|measurement)\b")
# These are ends too if they stand apart, as in `x_min`. Otherwise they may be.
EXTREMES = re.compile("min|max|low|high")
# What a bare "yes" means, by the words of the column's name. The first that fits counts.
YES = [
    (r"\b(d|det|detect|detected)\b", MEASURED),
    (r"\b(lo|low|lower|lolim|llim)\b", ABOVE),
    (r"\b(up|upper|ul|uplim|upperlim|ulim|lim|bdl|nondetect)\b", BELOW),
    ("", EITHER),
]
# Surveys give positions in degrees and their errors in arcseconds or less. A CSV does not say so.
POSITION_ERROR = re.compile(r"(?i)(ra|dec)(mean|stack)?_?err(or)?")
SURVEY_COLUMNS = {"source_id", "objid", "designation", "parallax"}
# A column in which an instrument states its errors' scale.
COVERAGE_NAME = re.compile(r"(?i)(n\W?)?sigmas?(\W?(value|level))?|coverage\W?factor")

# Columns that are no measurements.
ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|rowid|uuid)|id[\W_].*|index|idx|row|no\.|nr\.?|#|unnamed column \d+"
    r"|unnamed: \d+|__index_level_\d+__)|.*[a-z](ID|Id)"
)
# These name codes only if they hold whole numbers, unlike `uric_acid`.
CODE_NAME = re.compile(
    r"(?i:.*(fips|zip|code|serial(\W?(no|number))?|accession|isbn|mrn|recno|(obj|geo|kep|src|"
    r"source|target|spec|sample|obs|record|user|patient|subject)id)|(.*[\W_])?(key|identifier))\d*"
)
# Where and when a row was measured, and not what was found.
CIRCUMSTANCE = re.compile(
    r"_?((ra|de|dec)(j?\d+|_?(icrs|deg))?|g?l(at|on)(itude|g|gitude)?|m?jd|time|date|year|epoch)",
    re.IGNORECASE,
)
# Stems under which any columns are numbered, so that they need not be replicates.
NAMELESS = re.compile(r".{0,2}|feat(ure)?|var(iable)?|col(umn)?|dim|attr(ibute)?|comp(onent)?")
