# conda env create -f environment.yml, from the repository's root. It brings Java, which METEOR needs.
name: mimicap
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - openjdk>=11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
