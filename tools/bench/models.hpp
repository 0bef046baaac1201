#pragma once

#include <sundials/sundials_types.h>

#include <cmath>
#include <cstdlib>

// The regular models of this folder, written by hand: no graph, no causality and no audit.
namespace baseline {

/// Fills a sparse matrix row by row.
struct CsrWriter {
  sunindextype* row_starts;
  sunindextype* columns;
  double* values;
  sunindextype rows = 0;
  sunindextype entries = 0;

  void add(int column, double value) {
    columns[entries] = column;
    values[entries++] = value;
  }
  void end_row() { row_starts[++rows] = entries; }
};

struct Model {
  int n = 0;
  int states = 0;
  double stop = 0;
  int output = 0;

  Model(int size, int state_count, double stop_time, int output_state)
      : n(size), states(state_count), stop(stop_time), output(output_state) {}
  virtual ~Model() = default;

  [[nodiscard]] virtual double initial(int /*state*/) const { return 0; }
  virtual void rhs(double t, const double* y, double* d) const = 0;
  /// Only the method `bdf` asks for it.
  virtual void jacobian(const double* /*y*/, CsrWriter& /*matrix*/) const { std::abort(); }
};

struct Oscillator : Model {  // y = x, v
  Oscillator() : Model(1, 2, 12, 0) {}
  void rhs(double t, const double* y, double* d) const override {
    d[0] = y[1];
    d[1] = (2.5 * std::sin(1.2 * t) + 1.2 * std::cos(0.4 * t) - 0.8 * y[1] - 12 * y[0]) / 1.5;
  }
  void jacobian(const double* /*y*/, CsrWriter& matrix) const override {
    matrix.add(0, 0), matrix.add(1, 1), matrix.end_row();
    matrix.add(0, -12 / 1.5), matrix.add(1, -0.8 / 1.5), matrix.end_row();
  }
};

struct Ladder : Model {  // y = i0, v0, i1, v1, ...
  explicit Ladder(int size) : Model(size, 2 * size, 100, 2 * size - 1) {}
  [[nodiscard]] double initial(int i) const override {
    const int section = i / 2 + 1;
    return i % 2 ? std::sin(section) : 0;
  }
  void rhs(double t, const double* y, double* d) const override {
    double left = std::sin(t);
    for (int k = 0; k < n; ++k) {
      const double i = y[2 * k], v = y[2 * k + 1], next = k + 1 < n ? y[2 * k + 2] : 0;
      d[2 * k] = left - 0.1 * i - v;
      d[2 * k + 1] = i - next - 0.01 * v;
      left = v;
    }
  }
  void jacobian(const double* /*y*/, CsrWriter& matrix) const override {
    for (int k = 0; k < n; ++k) {
      if (k) matrix.add(2 * k - 1, 1);
      matrix.add(2 * k, -0.1), matrix.add(2 * k + 1, -1), matrix.end_row();
      matrix.add(2 * k, 1), matrix.add(2 * k + 1, -0.01);
      if (k + 1 < n) matrix.add(2 * k + 2, -1);
      matrix.end_row();
    }
  }
};

struct Chain : Model {  // y = x0, v0, x1, v1, ... with x the spring elongations
  explicit Chain(int size) : Model(size, 2 * size, 100, 2 * size - 1) {}
  [[nodiscard]] double initial(int i) const override {
    const int mass = i / 2 + 1;
    return i % 2 ? 0.3 * std::sin(mass) : 0;
  }
  void rhs(double t, const double* y, double* d) const override {
    double right = std::sin(t);
    for (int k = n - 1; k >= 0; --k) {
      const double x = y[2 * k], dv = y[2 * k + 1] - (k ? y[2 * k - 1] : 0);
      const double f = x + x * x * x + 0.05 * dv;
      d[2 * k] = dv;
      d[2 * k + 1] = right - f;
      right = f;
    }
  }
  void jacobian(const double* y, CsrWriter& matrix) const override {
    for (int k = 0; k < n; ++k) {
      const bool inner = k + 1 < n;
      if (k) matrix.add(2 * k - 1, -1);
      matrix.add(2 * k, 0), matrix.add(2 * k + 1, 1), matrix.end_row();
      if (k) matrix.add(2 * k - 1, 0.05);
      matrix.add(2 * k, -1 - 3 * y[2 * k] * y[2 * k]), matrix.add(2 * k + 1, inner ? -0.1 : -0.05);
      if (inner) matrix.add(2 * k + 2, 1 + 3 * y[2 * k + 2] * y[2 * k + 2]), matrix.add(2 * k + 3, 0.05);
      matrix.end_row();
    }
  }
};

struct Heat : Model {
  explicit Heat(int size) : Model(size, size * size, 50, 0) {}
  [[nodiscard]] double initial(int i) const override {
    const int row = i / n + 1;
    return 1 + std::sin(row) * std::cos(i % n + 1);
  }
  void rhs(double /*t*/, const double* y, double* d) const override {
    for (int r = 0, p = 0; r < n; ++r)
      for (int c = 0; c < n; ++c, ++p) {
        double s = 0;
        if (r) s += y[p - n] - y[p];
        if (c) s += y[p - 1] - y[p];
        if (c + 1 < n) s += y[p + 1] - y[p];
        if (r + 1 < n) s += y[p + n] - y[p];
        d[p] = 100 * s - 0.1 * y[p];
      }
    d[0] += 10;
  }
  void jacobian(const double* /*y*/, CsrWriter& matrix) const override {
    for (int r = 0, p = 0; r < n; ++r)
      for (int c = 0; c < n; ++c, ++p) {
        if (r) matrix.add(p - n, 100);
        if (c) matrix.add(p - 1, 100);
        matrix.add(p, -0.1 - 100 * ((r > 0) + (c > 0) + (c + 1 < n) + (r + 1 < n)));
        if (c + 1 < n) matrix.add(p + 1, 100);
        if (r + 1 < n) matrix.add(p + n, 100);
        matrix.end_row();
      }
  }
};

}  // namespace baseline
