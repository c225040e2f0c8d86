"""The constants of the search for duplicates. `benchmarks/duplicates.py` chose them."""

THRESHOLD = 0.9
# A score is this power of the share of their weight that two texts have in common. So THRESHOLD asks for 85%,
# which forgives a typo in a short sentence. With less, short questions that differ in a word join in chains.
SCORE_POWER = 2 / 3
# Texts whose numbers, codes or symbols differ get this share of their score, so none reaches THRESHOLD.
LITERAL_FACTOR = 0.8
# A group takes no text that scores under threshold ** CHAIN_POWER with its first, which ends chains.
CHAIN_POWER = 4

# The letters in a gram, which doubles in length while its text holds it more than twice.
SHORTEST_GRAM, LONGEST_GRAM = 3, 24
# A gram in a share s of the texts weighs log(1 / s), and no more than at this share, lest typos decide all.
RARE_SHARE = 0.04
# Shares are taken as if there were this many more texts, so that a handful cannot make a gram common.
PRIOR_TEXTS = 30
# A passage is this many overlapping runs of letters, so 40 letters. A shorter one is often the subject.
RUN, OVERLAPPING_RUNS = 12, 29
# In a passage that n distinct texts share, a gram keeps FREELY_SHARED / n of its weight, and at most all.
FREELY_SHARED = 3
# A text that is nearly all shared passages gets some of their weight back, up to that of this many rare
# grams. Otherwise a typo would outweigh a sentence that has many near copies.
LEAST_GRAMS = 16

# All pairs are scored if that reads no more grams than this, which takes about a second.
MOST_GRAMS_READ = 400_000_000
# Otherwise MinHash proposes pairs. Its bands are as selective as they can be, up to MOST_ROWS, while they
# propose this share of the pairs that just reach the threshold.
BANDS, MOST_ROWS, RECALL = 32, 8, 0.99
# In a band, a text is scored with at most this many of those that have its key, which keeps the time linear.
NEIGHBOURS = 16
# Last, every text is scored with the first of each of this many largest groups, if it has this many texts.
MOST_CROWDS, SMALLEST_CROWD = 16, 8
