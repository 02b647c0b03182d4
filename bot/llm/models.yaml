# The only place that names models. `Quirks` in catalog.py explains each field and gives its default.

# Used where CHAT_MODEL is not set. Chat wants speed and a low price more than depth. Pick none with a shutdown date.
defaults:
  openai: {chat: gpt-6-luna, utility: gpt-6-luna}
  anthropic: {chat: claude-haiku-5-5, utility: claude-haiku-5-5}
  local: {chat: HuggingFaceTB/SmolLM2-360M-Instruct, utility: HuggingFaceTB/SmolLM2-360M-Instruct}

# Patterns match `provider:name` in any case. Every rule that matches applies, and a later one overrides an earlier.
rules:
  # OpenAI's own service. Its newer models reason by default, and only the Responses API gives them tools.
  - match: ["openai:*"]
    where: vendor
    quirks: {api: responses, token_parameter: max_completion_tokens, temperature: false, cuts_prompts: false}
  - match: ["openai:gpt-5*", "openai:gpt-6*", "openai:o[1-9]*"]
    quirks: {token_parameter: max_completion_tokens, temperature: false}
  - match: ["openai:gpt-6*-astra*", "openai:gpt-6.*", "openai:o[1-9]*", "*gpt-oss*"]
    quirks: {reasoning_effort: low, stop_thinking: never}
  # These take tools on Chat Completions, and a temperature, so long as reasoning is switched off.
  - match: ["openai:gpt-6-luna*", "openai:gpt-6-sol*", "openai:gpt-5.6*"]
    quirks: {api: chat, reasoning_effort: none, reasoning_tokens: 0, temperature: true}
  - match: ["openai:gpt-4o*", "openai:gpt-4.1*"]
    quirks: {api: chat, reasoning_tokens: 0, temperature: true, stop_thinking: never}
  - match: ["openai:gpt-5.[6-9]*", "openai:gpt-[6-9]*"]
    where: vendor
    quirks: {cache_marks: true}

  # The two vendors' models follow a definition, and a prompt as short as the gate's is never cached there.
  - match: ["openai:*", "anthropic:*"]
    where: vendor
    quirks: {needs_examples: false}

  # The names that DeepSeek's own service uses.
  - match: ["openai:deepseek-chat", "openai:deepseek-reasoner", "openai:deepseek-v[4-9]*"]
    quirks: {stop_thinking: switch, echo_reasoning: true}
  - match: ["*istral*", "*ixtral*", "*codestral*", "*devstral*"]
    quirks: {user_after_tools: false}

  - match: ["anthropic:*"]
    quirks: {cache_marks: true, stop_thinking: never, cuts_prompts: false}
  # From the fifth generation on, Claude thinks by default and refuses a temperature.
  - match: ["anthropic:*"]
    where: vendor
    quirks: {temperature: false}
  - match: ["anthropic:claude-*"]
    quirks: {temperature: false}
  - match: ["anthropic:claude-*[a-z]-[5-9]", "anthropic:claude-*[a-z]-[5-9]-*"]
    quirks: {reasoning_effort: low}
  - match: ["anthropic:claude-haiku-[5-9]*"]
    quirks: {stop_thinking: switch}
  - match: ["anthropic:claude-*-4-*"]
    quirks: {reasoning_tokens: 0}
  - match: ["anthropic:claude-*-4-[56]*"]
    quirks: {temperature: true}

  # Too small to judge a message or to use a tool, wherever they are served.
  - match: ["*smollm*", "*tinyllama*", "*[-:_]0.[1-9]b*", "*[-:_]1b*", "*[-:_]1.[0-9]b*", "*[-:_][1-9][0-9][0-9]m*"]
    quirks: {weak: true, images: false}
  - match: ["*smollm2*"]
    quirks: {context: 8192, tools: false, reasoning_tokens: 0}

  # A CPU reads a prompt slowly, so the context is what can be read in a few seconds, not what the model could hold.
  - match: ["local:*"]
    quirks: {weak: true, images: false, context: 1600, reply_tokens: 60, reasoning_tokens: 0, cuts_prompts: false}
