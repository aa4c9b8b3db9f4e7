"""The QR factorization, rank detection and iterative refinement behind every fit.

Modules
    centering               subtracts a median from each column, and transforms results back
    factorization           factorize: input validation, intercept detection and √W Z = QR
    qr                      computes R by Cholesky or Householder, depending on the condition number
    rank                    detects a column that is a linear combination of the preceding columns
    iterative_refinement    solves for the coefficients and corrects their rounding error
    double_double           sums and products in nearly twice the precision of float64
"""
