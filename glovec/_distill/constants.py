"""The constants of distilling. docs/distilling.md has the method, and benchmarks/distill.py scores it."""

# The fit
IDF_POWER = 0.7  # a word weighs this power of its inverse document frequency
RIDGE = 0.45  # the penalty on a vector's squared distance from its start
FIRST_PASSES, LAST_PASSES = 5, 8  # of coordinate descent, before and after spelling is blended in
# That of the linear map from the prior to the teacher's space. Vectors from a small corpus are noisier.
INIT_RIDGE, TRAINED_RIDGE = 1.0, 6.0
PRIOR_BIAS = 0.5  # a column that every word has, beside vectors of mean length 1
PAIR_WEIGHT = 0.3  # what a pair of words weighs, beside a word that is as frequent
PAIR_DOCUMENTS = 3  # a pair gets a vector if so many texts of the sample hold it
CHARACTER_COUNT = 10  # a Chinese character weighs as a word of this count when the n-grams are fitted
REMEMBERED = 0.15  # in an update, what the evidence of earlier texts counts for, beside that of new ones

# The model's size. A vector takes 1.5 KB if the teacher has 384 dimensions.
MOST_PRIOR_WORDS = 100_000  # the most frequent of the documents, or the first of `init`
MOST_OTHER_WORDS = 20_000  # of the sample, beyond those
MOST_LONE_WORDS = 20_000  # they take part in the fit, but not in the model
MOST_PAIRS = 30_000
NGRAM_TRAINING_WORDS = 20_000  # they share about three times as many n-grams

# Which words are private
UNSAMPLED_CHARACTERS = 8_000_000  # of the documents outside the sample, kept to show which words are shared
COPY_OVERLAP = 0.75  # two documents count as one if they share this much of the larger one's words
MOST_COPIES = 10  # a word in more documents than this is shared, however alike they are
FEWEST_FILES = 10  # among so many files, the lines or paragraphs of one count as copies do

# How much of a long text the teacher reads
LONG_TEXT_TOKENS = 40  # the teacher is probed only if a tenth of the texts have more
PROBED_TEXTS, PROBE_STEPS = 3, 8  # each step halves the doubt
NEARLY_ALL = 0.9  # a teacher that reads this share of the longest texts is taken to read them whole
UNCHANGED_COSINE = 0.9995

# Agreement
HELD_OUT_SHARE, FEWEST_HELD_OUT, MOST_HELD_OUT = 0.1, 20, 1000
LOW_AGREEMENT = 0.6
# Gains are shares of the way from the baseline to 1.
LOW_GAIN, LEAST_GAIN = 0.2, 0.01
# A model and its own teacher have at least this mean cosine on texts that are mostly of known words.
SAME_SPACE_COSINE, KNOWN_COVERAGE = 0.15, 0.5
