# The environment of every rule that needs no PyTorch, under `snakemake --sdm conda`.
channels:
  - conda-forge
dependencies:
  - python =3.12
  - annotated-types
  - av >=16
  - defusedxml
  - h5py =3
  - jinja2 =3
  - matplotlib-base =3.11
  - numba =0.68
  - numpy =2
  - onnxruntime >=1.20
  - pandas =3
  - pillow >=12
  - pooch =1
  - py-opencv =5
  - pydantic =2
  - pyyaml
  - requests
  - scikit-image =0.26
  - scikit-learn =1.9
  - scipy >=1.15
  - threadpoolctl
  - tqdm
