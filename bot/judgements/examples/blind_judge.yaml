# Model-written and model-labelled. `has` and `lacks` hold patterns that are sought in the JSON of the field.
- expect: {distortions: {has: ["catastrophising|overgeneralising|all or nothing"]}, impacts.contentment: worse}
  cases: ["I got one thing wrong, so everything is ruined for ever."]
- expect: {distortions: {has: [mind reading]}}
  cases: ["They have not said so, but I just know they all think I am a fool."]
- expect: {distortions: [], impacts.warmth: better}
  cases: ["It was lovely to laugh with them. I am fond of these people."]
- expect: {coping: {has: [planning]}}
  cases: ["Tomorrow I will list the problems and take them one at a time."]
- expect: {coping: {has: [acceptance]}, distortions: []}
  cases: ["I cannot change what happened, and I am at peace with that."]
