#include "count/pattern_chooser.h"

#include <algorithm>
#include <utility>

namespace rewirenet::count {

double noise_inflation(const RowFit& fit, const Matrix& removed_noise) {
  const Index members = fit.weights.rows();
  double worst = 1;
  for (Index k = 0; k < fit.weights.cols(); ++k) {
    if (fit.squares[k] == 0) continue;
    const double removed = removed_noise(members, k) +
                           fit.weights.col(k).cwiseAbs2().dot(removed_noise.col(k).head(members));
    worst = std::max(worst, 1 + removed / fit.squares[k]);
  }
  return worst;
}

PatternChooser::PatternChooser(Row row, const NoiseModel& noise, const std::vector<Prices>& prices,
                               Matrix removed_noise, const double priced_inflation,
                               Vector surcharges)
    : row_(std::move(row)),
      search_(row_, noise, prices, noise.freedom.sum()),
      removed_noise_(std::move(removed_noise)),
      tolerated_inflation_(1.25 * priced_inflation),
      surcharges_(std::move(surcharges)),
      impossible_{kInfinity, {}, {}} {
  Terms required;
  for (Index m = 0; m < row_.size(); ++m) {
    if (prices[m].required) required.push_back({m, Pattern::shared(row_.conditions())});
  }
  const RowFit current = search_.current();
  start_ = &state_of(std::move(required), current.precision);
  if (current.terms.size() > 1) incumbent_ = &state_of(current.terms, current.precision);
  row_.weights.setZero();
}

PatternChooser::State& PatternChooser::state_of(Terms terms, const Vector& precision) {
  std::sort(terms.begin(), terms.end(),
            [](const Term& a, const Term& b) { return a.member < b.member; });
  Indices key;
  Indices parents;
  for (const Term& term : terms) {
    key.push_back(term.member);
    key.insert(key.end(), term.pattern.labels().begin(), term.pattern.labels().end());
    parents.push_back(row_.members[term.member]);
  }
  if (const auto found = states_.find(key); found != states_.end()) return found->second;
  RowFit fit = search_.likelihood().maximise(std::move(terms), precision);
  double price = search_.objective(fit) - fit.deviance;
  for (Index t = 0; t < length(fit.terms); ++t)
    price += surcharges_[std::min(t, surcharges_.size() - 1)];
  price *= std::max(1.0, noise_inflation(fit, removed_noise_) / tolerated_inflation_);
  Choice choice{fit.deviance + price, std::move(parents),
                Matrix(length(fit.terms), row_.conditions())};
  for (Index t = 0; t < length(fit.terms); ++t)
    choice.weights.row(t) = fit.weights.row(fit.terms[t].member);
  State state{std::move(fit.terms), std::move(fit.precision), std::move(choice)};
  return states_.emplace(std::move(key), std::move(state)).first->second;
}

void PatternChooser::explore(State& state) const {
  Matrix weights = Matrix::Zero(row_.size(), row_.conditions());
  for (Index t = 0; t < length(state.terms); ++t)
    weights.row(state.terms[t].member) = state.choice.weights.row(t);
  const RowFit fit = search_.likelihood().evaluate(state.terms, std::move(weights));
  for (RowSearch::Move& move : search_.ranked_moves(fit, RowSearch::kNobody)) {
    if (move.rival.improvement > -move.slack)
      state.steps.push_back({row_.members[move.member], std::move(move.rival.pattern)});
  }
  state.explored = true;
}

const ParentChooser::Choice& PatternChooser::choose(const Vector& place) {
  const Choice& fresh = descend(start_, place);
  if (incumbent_ == nullptr) return fresh;
  const Choice& kept = descend(incumbent_, place);
  return kept.objective < fresh.objective - kLeastGain ? kept : fresh;
}

const ParentChooser::Choice& PatternChooser::descend(State* state, const Vector& place) {
  const auto allowed = [&](const Index gene) { return place[gene] < place[row_.gene]; };
  if (!std::all_of(state->choice.parents.begin(), state->choice.parents.end(), allowed))
    return impossible_;
  for (State* next = state; next != nullptr;) {
    state = std::exchange(next, nullptr);
    if (!state->explored) explore(*state);
    std::vector<Step>& steps = state->steps;
    for (auto step = steps.begin(); step != steps.end() && next == nullptr;) {
      if (!allowed(step->gene)) {
        ++step;
      } else if (step->result != nullptr) {
        next = step->result;
      } else {
        step->result = &state_of(with_term(state->terms, row_.position(step->gene), step->pattern),
                                 state->precision);
        // A step that does not pay never will.
        if (!(step->result->choice.objective < state->choice.objective - kLeastGain))
          step = steps.erase(step);
      }
    }
  }
  return state->choice;
}

}  // namespace rewirenet::count
