"""Every number in the error model of a traced reference, with its reason. u is a format's unit roundoff."""

# The comparison.
SIGMAS = 8  # an element's allowance. A Gaussian error passes it once in 1e15, and rounding errors are bounded
RMS = 2  # a tensor's allowance, as a multiple of the predicted error: four roundings where the reference has one
JUMP = 2  # times the largest move that any near tie made, since a kernel may meet several at once
AS_WRITTEN = 2  # times the reference's own error, for a kernel that errs in the same way but in another order
MOST_AS_WRITTEN = 16  # of the budget: past this, the reference's own error is a fault and no guide to others
CONFIRMED = 2.0**-33  # the least u for a tape's gradient: eight of these are what finite differences resolve

# The noise, as a standard deviation.
ROUNDING = 0.42  # u: that of one rounding, over a binade
ARITHMETIC = 1.0  # u. A kernel may spend five roundings where the reference spends one
FUNCTION = 3.0  # u. CUDA's exp, log and tanh may be 2 ulp off, which is up to 4 u
STORED = 1.2  # times a real rounding's error, so that four of them stay clear of the RMS limit
DRIFT = 1 / 16  # u for each term, where terms repeat. Eight of these are the worst case of a serial sum
PARTS = 8  # 16-bit partial sums, as of a window's taps or a thread each. More is an accumulator
CHUNKED = 1.0  # u, for each term of an unrolled state. It goes through about five roundings in a chunked delta rule
TF32 = 2.0  # times a rounding's error: tensor cores truncate their operands
LEAST_UNIT = 2.0**-51  # smaller noise would vanish in float64's own rounding

# Near ties and the ends of the range.
NEAR = 3.0  # times the noise, when steps are decided: a tie that a kernel can cross then flips in a third of the runs
TIE = 2.0**-30  # relative: parts equal values, and is far below any kernel's rounding
RANGE_MARGIN = 1 / 16  # of the exponents: a kernel's intermediates may be so much larger or smaller. 2**8 in float32
OVERFLOW = 0.98  # of a 16-bit format's largest number, from which on a few roundings may overflow it

# The sampling. It goes on only while an error is over the budget so far.
RUNS = (2, 4, 8, 16, 32, 64)  # with 64, an estimate of sigma is under half the true one less than once in 1e9
MISS = 1e-6  # the chance, for a tensor, that sampling stops although more runs would have let it pass
SIDES = 24  # tries without progress, which miss a tie that flips in a third of them once in 17,000
MOST_SIDES = 200
KINKS = 4.0  # times the noise, to see past a kink: from 4 sigma away, 24 runs then all miss it once in 60
FEW_AT_KINKS = 32  # elements. Rounding takes only a few in a billion further past a kink than 64 runs reach
# Of the noise, for codes. A long sum's worst case moves a value and its block's maximum past their ties together, and
# next to never the nearer one alone, as a more accurate kernel does.
NOISE_SHARES = (1.0, 2.0**-4, 2.0**-8)
# Less noise explains only codes that lie on two near ties at once. More wrong ones than this are not worth its runs.
RARE_CODES, FEW_CODES = 2.0**-8, 8  # a share of the tensor, or a count

# A model-sized result. Its elements are first screened where they are, and only those that are left go to the host.
SCREENED_RUNS = (8, 16)  # after the first, a sound kernel has next to none left. The second is for when many are
EXCERPT = 2**17  # elements that are judged at a time, with every excuse
MOST_EXCERPTS = 32  # of one slice
FAIR_SAMPLE = 2**14  # elements of each slice, for the RMS error, which they give to 1%
