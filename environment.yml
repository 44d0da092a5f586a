# The same course from conda-forge, with PyTorch's CPU build. In this folder:
#     conda env create -f environment.yml && conda activate overfit && overfit lab
name: overfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - alembic>=1.14,<2
  - beautifulsoup4>=4.13,<5
  - filelock>=3.12,<5
  - ipykernel>=6.29,<8
  - ipywidgets>=8.1,<9
  - jinja2>=3.1,<4
  - jupyterlab>=4.4,<5
  - latex2mathml>=3.77,<4
  - lazy-loader>=0.4,<1
  - markdown-it-py>=3,<5
  - matplotlib-base>=3.9,<4
  - mdit-py-plugins>=0.4,<1
  - nbgrader>=0.9.5,<0.10
  - numpy>=2,<3
  - pandas>=2.2,<4
  - psutil>=5.9,<8
  - python-pptx>=1,<2
  - pytorch-cpu>=2.7,<3
  - python-dateutil>=2.8
  - pyyaml>=6,<7
  - rapidfuzz>=3.9,<5
  - rich>=13
  - scikit-learn>=1.6,<2
  - scipy>=1.15,<2
  - sqlalchemy>=2,<3
  - statsmodels>=0.14.4,<1
  - threadpoolctl>=3.1,<4
  - tqdm>=4.66,<5
  - typer>=0.18,<1
  - pip
  - pip:
      - --editable .
