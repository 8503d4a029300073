# The second example: ingredients in r/Cooking comments. `spacy project assets` downloads both files.
name: ingredient
language: en
labels:
  # The gold file's name for an ingredient.
  INGRED:
    seeds: [garlic, chicken breast, olive oil]
texts: [downloads/reddit_r_cooking_sample.jsonl]
gold: downloads/food_data.jsonl
