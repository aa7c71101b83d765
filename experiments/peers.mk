# The systems that we compare with, each in its own environment under .peers/.
# They need Linux on x86-64 and micromamba.

PEER_VECTORS = $(if $(VECTORS),--vectors="$(VECTORS)")
TF1_ENV = .peers/tf1/.built
ADDONS_ENV = .peers/addons/.built
TORCH_ENV = .peers/torch/.built
SPACY_ENV = .peers/stand-in/conda-meta/installed

CREATE = rm -rf $(@D) && micromamba create --quiet --yes --prefix ./$(@D) \
	--override-channels --channel conda-forge

# pip alone cannot install this release's dependencies on Python 3.6.
$(TF1_ENV):
	$(CREATE) python=3.6 pip "numpy<1.17" "absl-py<0.12" "protobuf<3.20" gast=0.2.2 \
		six wrapt termcolor astor google-pasta keras-applications keras-preprocessing grpcio
	$(@D)/bin/python -m pip install --quiet --no-deps \
		tensorflow==1.14.0 tensorflow-estimator==1.14.0 tensorboard==1.14.0
	touch $@

# tensorflow-addons has no build for a later Python, and PyTorch keeps the one it was timed on.
$(ADDONS_ENV): PACKAGES = tensorflow==2.15.1 tensorflow-addons==0.23.0
$(TORCH_ENV): PACKAGES = torch==2.13.0 numpy
$(ADDONS_ENV) $(TORCH_ENV):
	$(CREATE) python=3.11 pip
	$(@D)/bin/python -m pip install --quiet $(PACKAGES)
	touch $@

# spaCy's model is also the source of the stand-in vectors, whose script installs it.
$(SPACY_ENV): | $(VENV)
	$(PYTHON) -c "from experiments.datasets import stand_in; stand_in.install()"

.PHONY: peers compare benchmark

peers: $(TF1_ENV) $(ADDONS_ENV) $(TORCH_ENV) $(SPACY_ENV)

compare: $(VENV) $(BUILT_VECTORS) $(TF1_ENV) $(ADDONS_ENV)
	@$(PYTHON) -m experiments.compare $(PEER_VECTORS)

benchmark: $(VENV) $(BUILT_VECTORS) $(TF1_ENV) $(TORCH_ENV) $(SPACY_ENV)
	@$(PYTHON) -m experiments.benchmark $(PEER_VECTORS) --abstracts="$(ABSTRACTS)"
