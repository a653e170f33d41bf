#include "core/products.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/lanes.h"

namespace rewirenet {
namespace {

// Twelve running sums, four left operands and one right operand at a time fit in registers.
constexpr Index kLeft = 4;
constexpr Index kRight = 3;
constexpr Index kPanel = 16 * kRight;  // right-hand columns that stay in cache

struct Tile {
  std::array<const double*, kLeft> left;
  std::array<const double*, kRight> right;
  std::array<double, kLeft * kRight> products;
};

REWIRENET_CLONED void multiply_tile(Tile& tile, const Index rows) {
  Lanes sums[kLeft * kRight] = {};
  Index row = 0;
  for (; row + kLanes <= rows; row += kLanes) {
#pragma GCC unroll 4
    for (Index i = 0; i < kLeft; ++i) {
      Lanes left;
      std::memcpy(&left, tile.left[i] + row, sizeof left);
#pragma GCC unroll 3
      for (Index j = 0; j < kRight; ++j) {
        Lanes right;
        std::memcpy(&right, tile.right[j] + row, sizeof right);
        sums[j * kLeft + i] += left * right;
      }
    }
  }
#pragma GCC unroll 12
  for (Index cell = 0; cell < kLeft * kRight; ++cell) {
    double total = (sums[cell][0] + sums[cell][2]) + (sums[cell][1] + sums[cell][3]);
    for (Index rest = row; rest < rows; ++rest) {
      total += tile.left[cell % kLeft][rest] * tile.right[cell / kLeft][rest];
    }
    tile.products[cell] = total;
  }
}

Matrix multiply(const Columns& left, const Columns& right, const bool lower_only) {
  Matrix result(left.size(), right.size());
  Tile tile{};
  for (Index panel = 0; panel < right.size(); panel += kPanel) {
    for (Index i = 0; i < left.size(); i += kLeft) {
      const Index height = std::min(kLeft, left.size() - i);
      const Index end =
          std::min({panel + kPanel, right.size(), lower_only ? i + height : right.size()});
      // A tile at the border repeats its last column.
      for (Index a = 0; a < kLeft; ++a) tile.left[a] = left[i + std::min(a, height - 1)];
      for (Index j = panel; j < end; j += kRight) {
        const Index width = std::min(kRight, end - j);
        for (Index b = 0; b < kRight; ++b) tile.right[b] = right[j + std::min(b, width - 1)];
        multiply_tile(tile, left.rows());
        for (Index b = 0; b < width; ++b) {
          for (Index a = 0; a < height; ++a) result(i + a, j + b) = tile.products[b * kLeft + a];
        }
      }
    }
  }
  return result;
}

}  // namespace

Matrix cross_product(const Columns& left, const Columns& right) {
  return multiply(left, right, false);
}

Matrix cross_product(const Matrix& left, const Matrix& right) {
  return multiply(Columns(left), Columns(right), false);
}

Matrix cross_product(const Matrix& left, const Matrix& right, const Runtime& runtime) {
  Matrix result(left.cols(), right.cols());
  // The wider operand is the one to share out.
  const bool by_left = left.cols() > right.cols();
  const Matrix& shared = by_left ? left : right;
  const Columns whole(by_left ? right : left);
  runtime.parallel_for((shared.cols() + kPanel - 1) / kPanel, [&](const Index panel) {
    const Index first = panel * kPanel;
    const Columns some(shared, first, std::min(kPanel, shared.cols() - first));
    if (by_left) {
      result.middleRows(first, some.size()) = multiply(some, whole, false);
    } else {
      result.middleCols(first, some.size()) = multiply(whole, some, false);
    }
  });
  return result;
}

Matrix gram_matrix(const Columns& columns) {
  Matrix gram = multiply(columns, columns, true);
  for (Index j = 1; j < gram.cols(); ++j) {
    for (Index i = 0; i < j; ++i) gram(i, j) = gram(j, i);
  }
  return gram;
}

Matrix gram_matrix(const Matrix& columns, const Runtime& runtime) {
  const Index size = columns.cols();
  Matrix gram(size, size);
  runtime.parallel_for((size + kPanel - 1) / kPanel, [&](const Index panel) {
    const Index first = panel * kPanel;
    const Index width = std::min(kPanel, size - first);
    const Matrix part =
        multiply(Columns(columns, first, size - first), Columns(columns, first, width), false);
    gram.block(first, first, size - first, width) = part;
    gram.block(first, first, width, size - first) = part.transpose();
  });
  return gram;
}

Matrix standardised(Matrix columns) {
  for (Index j = 0; j < columns.cols() && columns.rows() > 0; ++j) {
    auto column = columns.col(j).array();
    column -= double{column[0]};  // exactly zero, if constant
    column -= column.mean();
    const double spread = std::sqrt(column.square().mean());
    if (spread > 0) column /= spread;
  }
  return columns;
}

Matrix orthonormal_columns(Matrix columns) {
  constexpr double kDependent = 1e-7;
  for (Index j = 0; j < columns.cols(); ++j) {
    auto column = columns.col(j);
    const double before = column.norm();
    for (Index i = 0; i < j; ++i) column -= columns.col(i).dot(column) * columns.col(i);
    const double after = column.norm();
    column *= after > kDependent * before ? 1 / after : 0.0;
  }
  return columns;
}

void project_out(const Matrix& basis, Eigen::Ref<Matrix> columns) {
  for (Index j = 0; j < columns.cols(); ++j) {
    for (Index i = 0; i < basis.cols(); ++i) {
      columns.col(j) -= basis.col(i).dot(columns.col(j)) * basis.col(i);
    }
  }
}

Matrix adjusted(const Matrix& columns, const Matrix& basis) {
  Matrix result = columns;
  project_out(basis, result);
  for (Index j = 0; j < result.cols(); ++j) {
    if (result.col(j).norm() <= 1e-11 * columns.col(j).norm()) result.col(j).setZero();
  }
  return result;
}

}  // namespace rewirenet
