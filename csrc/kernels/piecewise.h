/* Ramps and curves: see ts_piecewise. Edges are found by comparing with the stops themselves. */
#include "kernels/body.h"

INLINE vi find_piece(const ts_piecewise *table, bool few, vf x) {
    vi piece = splat_int(0);
    if (few) {
        for (int i = 1; i < table->pieces; i++)
            piece = sub_int(piece, at_most(splat(table->rows[i]), x));
        return piece;
    }
    for (int32_t span = table->pieces; span > 1; span -= span / 2) {
        vi further = add_int(piece, splat_int(span / 2));
        piece = choose_int(at_most(gather(table->rows, further), x), further, piece);
    }
    return piece;
}

INLINE vf piece_field(const ts_piecewise *table, bool few, int row, vi piece) {
    const float *from = table->rows + (ptrdiff_t)row * table->pitch;
    return few ? pick(from, piece) : gather(from, piece);
}

INLINE void evaluate_pieces(const ts_step *step, bool few, const vf *x, vf *const *out) {
    const ts_piecewise *table = &step->table->piecewise;
    vi piece[VECTORS];
    vf f[VECTORS];
    EACH {
        piece[j] = find_piece(table, few, x[j]);
        vf offset =
            sub(clamp(x[j], -1e30F, 1e30F), piece_field(table, few, TS_PIECE_START, piece[j]));
        f[j] = saturate(mul(offset, piece_field(table, few, TS_PIECE_SCALE, piece[j])));
    }
    for (int c = 0; c < 4; c++) {
        int row = TS_PIECE_COEFFICIENTS + 4 * c, degree = table->cubic ? 3 : 1;
        vf sum[VECTORS] = {0};
        if (step->wanted >> c & 1) {
            EACH
                sum[j] = piece_field(table, few, row + degree, piece[j]);
            for (int k = degree - 1; k >= 0; k--) {
                EACH
                    sum[j] = mad(sum[j], f[j], piece_field(table, few, row + k, piece[j]));
            }
        }
        EACH
            out[c][j] = sum[j];
    }
}

OP(piecewise, 0) {
    if (step->table->piecewise.pieces <= 8) {
        evaluate_pieces(step, true, in[0], out);
    } else {
        evaluate_pieces(step, false, in[0], out);
    }
}
