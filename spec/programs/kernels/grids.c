/* Numeric loops over arrays whose shapes and addresses are fields of a struct, as most C libraries have them. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int rows, columns;
  double *cells;
} Grid;

typedef struct {
  int rows;
  int *starts, *columns;
  double *values;
} Sparse;

#define AT(grid, row, column) ((grid)->cells[(row) * (grid)->columns + (column)])

static Grid new_grid(int rows, int columns, int seed) {
  Grid grid = {rows, columns, malloc(sizeof(double) * rows * columns)};
  for (int at = 0; at < rows * columns; at++) grid.cells[at] = (at * seed + 3) % 17 / 16.0;
  return grid;
}

void multiply(Grid *product, const Grid *a, const Grid *b) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->columns; j++) {
      double sum = 0;
      for (int k = 0; k < a->columns; k++) sum += AT(a, i, k) * AT(b, k, j);
      AT(product, i, j) = sum;
    }
}

void diffuse(Grid *next, const Grid *heat, double rate, double step) {
  for (int i = 1; i < heat->rows - 1; i++)
    for (int j = 1; j < heat->columns - 1; j++) {
      double around = AT(heat, i - 1, j) + AT(heat, i + 1, j) + AT(heat, i, j - 1) + AT(heat, i, j + 1);
      AT(next, i, j) = AT(heat, i, j) + rate / (step * step) * (around - 4 * AT(heat, i, j));
    }
}

void eliminate(Grid *m) {
  for (int k = 0; k < m->rows; k++) {
    AT(m, k, k) += m->rows;
    for (int i = k + 1; i < m->rows; i++) {
      double factor = AT(m, i, k) / AT(m, k, k);
      for (int j = k; j < m->columns; j++) AT(m, i, j) -= factor * AT(m, k, j);
    }
  }
}

void apply(const Sparse *m, const double *x, double *y) {
  for (int row = 0; row < m->rows; row++) {
    double sum = 0;
    for (int at = m->starts[row]; at < m->starts[row + 1]; at++) sum += m->values[at] * x[m->columns[at]];
    y[row] = sum;
  }
}

int main(void) {
  enum { SIDE = 64 };
  static int starts[SIDE + 1], columns[SIDE * SIDE];
  Grid a = new_grid(SIDE, SIDE, 5), b = new_grid(SIDE, SIDE, 7), c = new_grid(SIDE, SIDE, 11);
  multiply(&c, &a, &b);
  for (int round = 0; round < 20; round++) diffuse(round % 2 ? &a : &b, round % 2 ? &b : &a, 0.05, 0.5);
  eliminate(&b);
  for (int row = 0; row < SIDE; row++) starts[row + 1] = starts[row] + row % 23;
  for (int at = 0; at < starts[SIDE]; at++) columns[at] = at * 13 % SIDE;
  Sparse sparse = {SIDE, starts, columns, a.cells};
  for (int round = 0; round < 200; round++) apply(&sparse, &AT(&a, round % SIDE, 0), c.cells);
  printf("%.9g %.9g %.9g %.9g\n", AT(&c, 9, 9), AT(&a, 9, 9), AT(&b, 9, 9), AT(&c, 0, 9));
  return 0;
}
