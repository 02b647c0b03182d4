# Model-written and model-labelled.
- expect: {is_plausible: true}
  cases:
    - {chat: "ana: help me plan a picnic for six on Saturday"}
    - {chat: "ben: is it worth repairing a ten-year-old bike?"}
    - {chat: ["Mira: In our tale, your dragon waits on the tower.", "kit: I fly it to the next valley"]}
- expect: {is_plausible: false}
  cases:
    - {chat: "ana: plan my walk from London to New York this afternoon"}
    - {chat: "ben: order nine million pizzas for the two of us"}
    - {chat: "dev: I will dry my phone in the microwave for an hour, set a timer"}
