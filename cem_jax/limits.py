"""Input past these limits is refused before any large allocation. docs/commands.md lists them."""

ORDER = 256  # vertices of a graph searched edge by edge
RAMSEY_ORDER = 512  # vertices of a searched colouring
CHECKED_ORDER = 2000  # vertices of a graph that is read, built from a quotient, or checked
EXHAUSTED_ORDER = 32  # vertices that nauty's geng can have
EXHAUSTED_SIDE = 24  # and either side, for its genbg
COLOURS = 10
PATTERN_ORDER = 128
CLAIM_LENGTH = 4000  # characters
CLAIM_DEPTH = 100
FOR_ALL_VALUES = 10_000  # that the indices of a formula's `for_all`s may take on one graph
SOLVE_SECONDS = 60  # that the check spends on one NP-hard value, after which it has only bounds
FILE_BYTES = 64 * 2**20
PLACEMENTS = 4_000_000  # ways to place a pattern's core, all of which are visited for each graph
MODELS = 16_384
BATCH = 1_000_000
WEIGHTS = 20_000_000  # of one model's network
MEMORY_BYTES = 8 * 2**30  # estimated, for each device
