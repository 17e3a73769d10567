# The environment of the rules that need PyTorch, under `snakemake --sdm conda`.
channels:
  - conda-forge
dependencies:
  - python =3.12
  - annotated-types
  - av >=16
  - defusedxml
  - h5py =3
  - huggingface_hub >=1
  - jinja2 =3
  - matplotlib-base =3.11
  - numba =0.68
  - numpy =2
  - onnxruntime >=1.20
  - pandas =3
  - pillow >=12
  - pip
  - pooch =1
  - py-opencv =5
  - pydantic =2
  - pytorch >=2.13,<3
  - pyyaml
  - requests
  - safetensors
  - scikit-image =0.26
  - scikit-learn =1.9
  - scipy >=1.15
  - threadpoolctl
  - timm >=1.0.20
  - tqdm
  # conda-forge's onnx and PyTorch are often built against different releases of protobuf.
  - pip: [onnx>=1.18]
