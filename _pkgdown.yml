template:
  bootstrap: 5

reference:
  - title: Fit a network
    desc: One estimator for each kind of data. All return the same kind of fit.
    contents:
      - eqtl_network
      - mixed_network
      - count_network
      - network_control
      - rewirenet-limits
  - title: Prepare the data
    contents:
      - read_samples
      - map_cis_eqtl
      - check_data
  - title: Read a fit
    contents:
      - network_edges
      - summary.rewirenet_fit
      - coef.rewirenet_fit
      - tuning_table
      - edge_parameters
      - latent_expression
      - starts_with("predict.")
      - fitted.rewirenet_fit
  - title: Decide what to trust
    contents:
      - test_changes
      - edge_stability
      - filter_changes
  - title: Plot
    contents:
      - starts_with("plot")
  - title: Interpret
    contents:
      - hub_nodes
      - network_modules
      - enrich_nodes
      - total_effects
      - network_overlap
      - path_curves
  - title: Export
    contents:
      - write_network
      - network_report
      - as_tbl_graph.rewirenet_fit
  - title: Simulate a study
    desc: Try a design against a known truth.
    contents:
      - starts_with("simulate_")
      - score_network

articles:
  - title: Start here
    navbar: ~
    contents:
      - rewirenet
      - files
      - input
  - title: The estimators
    navbar: The estimators
    contents:
      - eqtl
      - mixed
      - counts
  - title: After the fit
    navbar: After the fit
    contents:
      - cluster
      - plots
      - interpret
  - title: Beside other packages
    navbar: Beside other packages
    contents:
      - migrating
      - benchmarks
