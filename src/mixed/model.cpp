#include "mixed/model.h"

namespace rewirenet::mixed {

std::vector<Neighbourhood> neighbourhoods(const Model& model) {
  std::vector<Neighbourhood> result(model.own.size());
  std::vector<std::vector<double>> parameters;
  for (const Vector& own : model.own) parameters.emplace_back(own.data(), own.data() + own.size());
  for (const auto& [term, block] : model.blocks) {
    for (const Index node : term) {
      result[node].terms.push_back(term);
      parameters[node].insert(parameters[node].end(), block.data(), block.data() + block.size());
    }
  }
  for (Index node = 0; node < length(result); ++node) {
    result[node].parameters = Eigen::Map<Vector>(parameters[node].data(), length(parameters[node]));
  }
  return result;
}

double deviance(const Nodes& nodes, const Model& model, const Samples& samples) {
  const std::vector<Neighbourhood> around = neighbourhoods(model);
  double loss = 0;
  for (Index node = 0; node < length(nodes); ++node) {
    if (model.own[node].size() == 0) continue;
    loss += Conditional(nodes, samples, node, around[node].terms).loss(around[node].parameters);
  }
  return 2 * loss;
}

Matrix residuals(const Nodes& nodes, const Model& model, const Samples& samples,
                 const Runtime& runtime) {
  const std::vector<Neighbourhood> around = neighbourhoods(model);
  Matrix result = Matrix::Zero(samples.features.rows(), samples.features.cols());
  runtime.parallel_for(length(nodes), [&](const Index node) {
    if (model.own[node].size() == 0) return;
    result.middleCols(nodes[node].first, nodes[node].width) =
        Conditional(nodes, samples, node, around[node].terms).residuals(around[node].parameters);
  });
  return result;
}

}  // namespace rewirenet::mixed
