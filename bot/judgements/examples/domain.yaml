# Model-written and model-labelled.
- expect: {fits_domain: true}
  cases:
    - {chat: "ana: why does the moon have phases?"}
    - {chat: "ben: how do we know how far away a galaxy is?"}
    - {chat: "kit: which telescope shows the rings of Saturn?"}
- expect: {fits_domain: false}
  cases:
    - {chat: "ana: how should I file my tax return?"}
    - {chat: "ben: what dose of ibuprofen suits a toddler?"}
    - {chat: "dev: why did my sourdough not rise?"}
