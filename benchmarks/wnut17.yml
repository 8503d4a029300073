# WNUT-17's labels for `learn`. docs/benchmarks.md has the command.
language: en
labels:
  person: {seeds: [Justin Bieber, Obama, Lindsay Lohan]}
  location: {seeds: [London, Chicago, NYC]}
  group: {seeds: [Yankees, Jets, Green Day]}
  corporation: {seeds: [Twitter, Facebook, Walmart]}
  product: {seeds: [iPhone, iPad, Xbox]}
  creative-work: {seeds: [Glee, Jersey Shore, Toy Story 3]}
vectors: [en_core_web_lg]
model_vectors: en_core_web_lg
