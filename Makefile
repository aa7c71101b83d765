include environments.mk

# VECTORS=stand-in builds the stand-in table from its public package.
STAND_IN = runs/vectors/stand-in.300d.txt.gz
ifeq ($(VECTORS),stand-in)
override VECTORS := $(STAND_IN)
endif
BUILT_VECTORS = $(filter $(STAND_IN),$(VECTORS))
SUBWORD = runs/vectors/subword.100d.txt
BIOMEDICAL = runs/vectors/biomedical.200d.txt

.DEFAULT_GOAL = example
.DELETE_ON_ERROR:
.PHONY: example test reproduce own-vectors stand-in-cost missing collect table bundle pubmed

example: $(TAGGING_VENV)
	@.venv/bin/bioner tag examples/abstract.txt
	@.venv/bin/bioner tag --model pubmed examples/abstract.txt

test: $(FULL_VENV)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	$(PYTHON) -m pytest --numprocesses=2 --dist=loadfile

QUEUE = $(if $(RUNS),--runs=$(RUNS)) $(if $(EPOCHS),--epochs=$(EPOCHS)) $(if $(MISSING),--missing)

reproduce: $(VENV) $(BUILT_VECTORS)
	@$(PYTHON) -m experiments.reproduce $(QUEUE) $(if $(VARIANTS),--variants="$(VARIANTS)") \
		$(if $(VECTORS),--vectors="$(VECTORS)")

own-vectors: $(FULL_VENV)
	@$(PYTHON) -m experiments.paper.own_vectors $(QUEUE) --abstracts="$(ABSTRACTS)"

stand-in-cost: $(FULL_VENV) $(or $(VECTORS),$(STAND_IN))
	@$(PYTHON) -m experiments.paper.stand_in_cost $(QUEUE) --abstracts="$(ABSTRACTS)" \
		--vectors="$(or $(VECTORS),$(STAND_IN))"

# Every run that is not committed, on the vectors of those that are.
missing:
	@for target in reproduce own-vectors stand-in-cost; do \
		$(MAKE) --no-print-directory $$target MISSING=1 VECTORS="$(or $(VECTORS),stand-in)" || exit; \
	done

collect: $(VENV)
	@$(PYTHON) -m experiments.paper.collect $(if $(FROM),--source="$(FROM)")
	@$(PYTHON) -m experiments.table

table: $(VENV)
	@$(PYTHON) -m experiments.table

# With ABSTRACTS, it trains the word vectors anew too.
bundle: $(VENV) $(if $(ABSTRACTS),$(STAND_IN))
ifdef ABSTRACTS
	$(PYTHON) -m experiments.release.subword_vectors --abstracts="$(ABSTRACTS)" --output=$(SUBWORD)
	$(PYTHON) -m experiments.release.join_vectors --biomedical=$(SUBWORD) --general=$(STAND_IN) \
		--output=$(BIOMEDICAL)
endif
	$(PYTHON) -m experiments.best $(if $(ABSTRACTS),--vectors=$(BIOMEDICAL))
	$(PYTHON) -m experiments.release.bundle --model=runs/best/best-1
	$(PYTHON) -m experiments.score_bundled

PUBMED_LEXICON = runs/pubmed/lexicon
pubmed: $(FULL_VENV)
	$(PYTHON) -m experiments.pubmed --abstracts="$(ABSTRACTS)" --seeds="$(or $(SEEDS),1)" --ship
	$(PYTHON) -m experiments.consistency --learn
	.venv/bin/bioner lexicon --output $(PUBMED_LEXICON)
	$(PYTHON) -m experiments.linking --lexicon=$(PUBMED_LEXICON) --learn --test
	$(PYTHON) -m experiments.relations --lexicon=$(PUBMED_LEXICON)

$(STAND_IN): | $(VENV)
	$(PYTHON) -m experiments.stand_in --output=$@

-include experiments/peers.mk
