import mpmath
import numpy as np
import pytest

from optest.ops.imports import LIBRARY, follow, import_leading

decompositions, matrices = (
    follow(import_leading("reference", LIBRARY), ("reference", name)) for name in ("decompositions", "matrices")
)
A = np.array([[0.5, 2.0, -1.0], [3.0, -1.0, 4.0], [-6.0, 0.25, 2.0]])


def precise(matrix):
    return np.array(matrix.tolist(), float)


def differs(first, second):
    return np.abs(np.subtract(first, second, dtype=complex)).max() > 1e-3


def test_det_has_the_cofactors_for_its_gradient_at_a_singular_matrix(reference, gradient):
    assert gradient(lambda x: reference("det", x), [[2, 6], [1, 3]]) == pytest.approx(np.array([[3, -1], [-6, 2]]))


def test_det_of_no_rows_is_one(reference):
    assert reference("det", np.zeros((2, 0, 0))).tolist() == [1, 1]


def test_trace_counts_past_float16s_last_odd_number(reference):
    assert reference("trace", np.eye(2500)) == 2500


def test_cdist_keeps_its_batch_where_there_are_no_points(reference):
    assert reference("cdist", np.zeros((5, 0, 3)), np.zeros((5, 2, 3))).shape == (5, 0, 2)


@pytest.mark.parametrize(("p", "distance"), [(2.0, 5), (1.0, 7), (0.0, 2), (np.inf, 4), (0.5, (3**0.5 + 2) ** 2)])
def test_cdist_does_not_cancel_far_from_the_origin(reference, p, distance):
    assert reference("cdist", [[1e9, 1e9, 1e9]], [[1e9 + 3, 1e9 - 4, 1e9]], p=p).item() == pytest.approx(distance)


def test_solvers_agree_with_mpmath(reference):
    inverse, y = precise(mpmath.matrix(A) ** -1), A[::-1] + 1
    assert reference("det", A) == pytest.approx(float(mpmath.det(mpmath.matrix(A))), rel=1e-14)
    assert reference("inverse", A) == pytest.approx(inverse, rel=1e-13)
    assert reference("solve", A, y) == pytest.approx(inverse @ y, rel=1e-13)
    assert reference("solve", A, y, left=False) == pytest.approx(y @ inverse, rel=1e-13)


def test_triangular_solve_reads_one_triangle(reference):
    x, y = [[2.0, 3.0], [99.0, 4.0]], [[2.0], [8.0]]
    assert reference("triangular_solve", x, y).tolist() == [[-2], [2]]
    assert reference("triangular_solve", x, y, transpose=True) == pytest.approx(np.array([[1], [1.25]]))
    assert reference("triangular_solve", x, y, unitriangular=True).tolist() == [[-22], [8]]


@pytest.mark.parametrize("size", [2, 5, 37])
def test_invertible_matrices_are_well_conditioned_but_need_pivots(size):
    rng = np.random.default_rng(0)
    made = matrices.invertible(rng, rng.standard_normal((20, size, size)) + 3)
    assert np.linalg.cond(made).max() <= 9
    assert (np.abs(made[:, 0, 0]) < 1e-5 * np.abs(made[:, 1:, 0]).max(-1)).all()


def test_scaling_for_det_keeps_a_matrix_singular_and_the_rest_in_range():
    singular = matrices.of_moderate_volume(np.array([[200.0, 600.0], [100.0, 300.0]]), "float16")
    assert singular[0, 0] * singular[1, 1] == singular[0, 1] * singular[1, 0]
    large = matrices.of_moderate_volume(np.random.default_rng(0).standard_normal((67, 67)) * 300, "float16")
    assert 1 < abs(np.linalg.det(large)) < 1000


def test_eigh_reads_one_triangle(reference):
    x = [[0.0, 5.0], [1.0, 0.0]]
    assert [reference("eigh", x, uplo=uplo)[0].tolist() for uplo in "LU"] == [[-1, 1], [-5, 5]]


def test_eigh_may_flip_a_vector_but_not_swap_two(reference):
    x = A + A.T
    values, vectors = reference("eigh", x)
    right = decompositions.eigh_residuals(x, values, vectors)
    assert not differs(decompositions.eigh_residuals(x, values, vectors * [1, -1, 1]), right)
    assert differs(decompositions.eigh_residuals(x, values, vectors[:, ::-1]), right)


def test_eigenvalues_may_come_in_any_order_but_each_only_once():
    values = np.array([complex(each) for each in mpmath.eig(mpmath.matrix(A), right=False)])
    assert decompositions.eigvals_errors(A, values[::-1]).max() < 1e-14
    assert decompositions.eigvals_errors(A, values[[0, 0, 2]]).max() > 1e-2


def test_svd_must_flip_its_vectors_in_pairs(reference):
    u, s, vh = reference("svd", A)
    right, signs = decompositions.svd_residuals(A, u, s, vh), np.array([1, -1, 1])
    assert s == pytest.approx(precise(mpmath.svd_r(mpmath.matrix(A), compute_uv=False)).ravel(), rel=1e-14)
    assert not differs(decompositions.svd_residuals(A, u * signs, s, vh * signs[:, None]), right)
    assert differs(decompositions.svd_residuals(A, u * signs, s, vh), right)


def test_a_branch_keeps_the_kernels_signs(reference):
    signs = np.array([-1, 1, -1])
    q, r = reference("qr", A)
    u, s, vh = reference("svd", A)
    for branch, chosen in (
        (decompositions.qr_branch, (q * signs, r * signs[:, None])),
        (decompositions.svd_branch, (u * signs, s, vh * signs[:, None])),
    ):
        assert not any(map(differs, branch(A, *chosen), chosen))


def test_lu_swaps_in_the_largest_row(reference):
    packed, pivots = reference("lu", [[1.0, 2.0], [-4.0, 2.0], [2.0, 4.0]])
    assert (packed.tolist(), pivots.tolist()) == ([[-4, 2], [-0.5, 5], [-0.25, 0.5]], [2, 3])


def test_lu_without_pivoting_rebuilds_the_matrix_but_breaks_the_invariant():
    packed, pivots = decompositions.lu(A, np.array([1, 2, 3]))
    assert decompositions.lu_rebuilt(A, packed, pivots) == pytest.approx(A / 6)
    assert not decompositions.is_pivoted(packed, pivots).all()


def test_lu_unpack_undoes_the_swaps(reference):
    permutation, lower, upper = reference("lu_unpack", [[-4, 2], [-0.5, 5], [-0.25, 0.5]], [2, 3])
    assert (permutation @ lower @ upper).tolist() == [[1, 2], [-4, 2], [2, 4]]


def test_a_repeated_eigenvalue_may_be_split_in_any_way():
    x = np.diag([0.0, 1e-12, 1.0])
    assert decompositions.eigvals_errors(x, np.array([0.0, 0.0, 1.0])).max() == 0
    assert decompositions.eigvals_errors(x, np.array([0.0, 0.0, 0.0])).max() > 0.1


def test_a_nearly_defective_cluster_may_move_as_far_as_rounding_takes_it():
    x = np.diag([1.0, 1.0, 0.0], 1) + np.diag([0.0, 0.0, 0.0, 1.0])
    x[2, 0] = 1e-24  # splits the triple 0 by 1e-8
    moved = np.linalg.eigvals(x + 1e-16 * np.eye(4, k=-2))
    assert decompositions.eigvals_errors(x, moved).max() < 1e-15
    assert decompositions.eigvals_errors(x, np.zeros(4)).max() > 1e-3


@pytest.mark.parametrize("size", [3, 131])
def test_the_references_own_eigenvalues_have_no_error(size):
    """Or a kernel's would be reported relative to the reference's rounding."""
    x = np.random.default_rng(0).standard_normal((size, size))
    assert not decompositions.eigvals_errors(x, decompositions.eigvals(x)).any()
