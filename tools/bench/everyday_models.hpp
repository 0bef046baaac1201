#pragma once

#include <numbers>

#include "models.hpp"

// The small and nonlinear models of this folder, written by hand.
namespace baseline {

struct Ring : Model {  // y = seven capacitor voltages, then eight inductor currents
  Ring() : Model(1, 15, 1e-3, 1) {}
  void rhs(double t, const double* y, double* d) const override {
    const double u1 = 0.5 * std::sin(2000 * std::numbers::pi * t);
    const double u2 = 2 * std::sin(20000 * std::numbers::pi * t);
    const auto diode = [](double v) { return 40.67286402e-9 * (std::exp(std::fmin(17.7493332 * v, 300)) - 1); };
    const double q1 = diode(y[2] - y[4] - y[6] - u2);
    const double q2 = diode(-y[3] + y[5] - y[6] - u2);
    const double q3 = diode(y[3] + y[4] + y[6] + u2);
    const double q4 = diode(-y[2] - y[5] + y[6] + u2);
    d[0] = (y[7] - y[9] / 2 + y[10] / 2 + y[13] - y[0] / 25000) / 1.6e-8;
    d[1] = (y[8] - y[11] / 2 + y[12] / 2 + y[14] - y[1] / 25000) / 1.6e-8;
    d[2] = (y[9] - q1 + q4) / 2e-12;
    d[3] = (-y[10] + q2 - q3) / 2e-12;
    d[4] = (y[11] + q1 - q3) / 2e-12;
    d[5] = (-y[12] - q2 + q4) / 2e-12;
    d[6] = (-y[6] / 50 + q1 + q2 - q3 - q4) / 1e-8;
    d[7] = -y[0] / 4.45;
    d[8] = -y[1] / 4.45;
    d[9] = (y[0] / 2 - y[2] - 17.3 * y[9]) / 5e-4;
    d[10] = (-y[0] / 2 + y[3] - 17.3 * y[10]) / 5e-4;
    d[11] = (y[1] / 2 - y[4] - 17.3 * y[11]) / 5e-4;
    d[12] = (-y[1] / 2 + y[5] - 17.3 * y[12]) / 5e-4;
    d[13] = (-y[0] + u1 - 86.3 * y[13]) / 2e-3;
    d[14] = (-y[1] - 636.3 * y[14]) / 2e-3;
  }
};

struct Machine : Model {  // y = the stator's and the rotor's flux along two axes, then the speed
  Machine() : Model(1, 5, 100, 4) {}
  void rhs(double t, const double* y, double* d) const override {
    constexpr double own = 0.18;
    constexpr double mutual = 0.172;
    constexpr double determinant = own * own - mutual * mutual;
    const double sa = (own * y[0] - mutual * y[2]) / determinant;
    const double sb = (own * y[1] - mutual * y[3]) / determinant;
    const double ra = (own * y[2] - mutual * y[0]) / determinant;
    const double rb = (own * y[3] - mutual * y[1]) / determinant;
    const double w = 2 * y[4];
    d[0] = 400 * std::cos(100 * std::numbers::pi * t) - 1.4 * sa;
    d[1] = 400 * std::sin(100 * std::numbers::pi * t) - 1.4 * sb;
    d[2] = -1.4 * ra - w * y[3];
    d[3] = -1.4 * rb + w * y[2];
    d[4] = (2 * (y[3] * ra - y[2] * rb) - 8e-4 * y[4] * std::fabs(y[4]) * (1 + 0.5 * std::sin(3 * t))) / 0.05;
  }
};

struct Pendula : Model {  // y = each one's angle and speed
  explicit Pendula(int size) : Model(size, 2 * size, 100, 1) {}
  [[nodiscard]] double initial(int i) const override {
    const int pendulum = i / 2 + 1;
    return i % 2 ? std::sin(0.3 * pendulum) : 0;
  }
  void rhs(double t, const double* y, double* d) const override {
    for (int i = 0; i < states; i += 2) {
      const double left = i > 0 ? 4 * (y[i - 2] - y[i]) : 0.5 * std::sin(t);
      const double right = i + 2 < states ? 4 * (y[i + 2] - y[i]) : 0;
      d[i] = y[i + 1];
      d[i + 1] = left + right - std::sin(y[i]) - 0.05 * y[i + 1];
    }
  }
};

struct Glow : Model {  // y = the temperatures, row by row
  explicit Glow(int size) : Model(size, size * size, 100, 0) {}
  [[nodiscard]] double initial(int /*state*/) const override { return 300; }
  void rhs(double t, const double* y, double* d) const override {
    for (int r = 0, p = 0; r < n; ++r) {
      for (int c = 0; c < n; ++c, ++p) {
        double sum = 0;
        if (r > 0) sum += y[p - n] - y[p];
        if (c > 0) sum += y[p - 1] - y[p];
        if (c + 1 < n) sum += y[p + 1] - y[p];
        if (r + 1 < n) sum += y[p + n] - y[p];
        d[p] = 50 * sum - 1e-10 * y[p] * y[p] * y[p] * y[p];
      }
    }
    d[0] += 2e4 * (1 + std::sin(0.5 * t));
  }
  void jacobian(const double* y, CsrWriter& matrix) const override {
    for (int r = 0, p = 0; r < n; ++r) {
      for (int c = 0; c < n; ++c, ++p) {
        if (r > 0) matrix.add(p - n, 50);
        if (c > 0) matrix.add(p - 1, 50);
        matrix.add(p, -4e-10 * y[p] * y[p] * y[p] - 50 * ((r > 0) + (c > 0) + (c + 1 < n) + (r + 1 < n)));
        if (c + 1 < n) matrix.add(p + 1, 50);
        if (r + 1 < n) matrix.add(p + n, 50);
        matrix.end_row();
      }
    }
  }
};

}  // namespace baseline
