# Model-written and model-labelled.
- expect: {is_cold: true}
  cases: [a glacier, an iceberg, liquid nitrogen]
- expect: {is_cold: false}
  cases: [lava, a bonfire]
