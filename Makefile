# Every target makes .venv and installs what it needs.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: prove verify verify-deep verify-faults mutate train test test-fast lint data ptb ctb reproduce \
	ungreedy peers bench english check-wheel
.DELETE_ON_ERROR:

verify: $(READY)
	$(BIN)/python -m refparse.verify

prove: $(READY)
	$(BIN)/python -m refparse.verify --claim proofs

verify-deep: $(READY)
	$(BIN)/python -m refparse.verify --max-length 10

verify-faults: $(READY)
	$(BIN)/python -m verify.faults

mutate: $(READY)-mutate
	@exec $(BIN)/python -m verify.mutation $(call option,seed,SEED) $(call option,count,COUNT) $(call option,only,ONLY)

train: $(READY)
	$(BIN)/python -m refparse.train --model runs/sample --overwrite
	echo "The old parser reads a new sentence ." | $(BIN)/python -m refparse.parse --text --model runs/sample

test: $(READY)-test
	$(BIN)/python -m pytest -q --numprocesses=auto --dist=loadfile

test-fast: $(READY)-test
	$(BIN)/python -m pytest -q --numprocesses=auto --dist=loadfile -m "not slow"

lint: $(READY)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The wheel is built from the sdist, so this checks both.
check-wheel: $(READY)-build
	rm -rf dist
	$(BIN)/python -m build -q
	tests/project/check_install.sh $(BIN)/python dist/*.whl

# These reach the shell only through the environment, so that a path with $, quotes or spaces stays text.
SETTINGS := TEXT PTB CTB EMBEDDINGS EPOCHS ENCODING RUN JOBS MIRROR TREEBANKS PEERS ONLY SEED COUNT
unexport $(SETTINGS)
$(foreach name,$(SETTINGS),$(eval export MAKE_SETTING_$(name) := $$(value $(name))))
option = $${MAKE_SETTING_$(2):+"--$(1)=$$MAKE_SETTING_$(2)"}
RECIPE_OPTIONS = $(call option,embeddings,EMBEDDINGS) $(call option,epochs,EPOCHS) \
	$(call option,encoding,ENCODING) $(call option,run,RUN) $(call option,jobs,JOBS)
PAPER := zhou
TABLE_OF_zhou := reproduce
TABLE_OF_duan := table_1
CTB_TABLE = $(or $(TABLE_OF_$(value PAPER)),$(error PAPER is zhou or duan))

data: $(READY)
	@exec $(BIN)/python -m refparse.recipes.download treebanks $(call option,mirror,MIRROR)

reproduce: $(READY)-plot
	@exec $(BIN)/python -m refparse.recipes.reproduce open $(call option,source,TREEBANKS) $(RECIPE_OPTIONS)

ptb: $(READY)-plot
	@exec $(BIN)/python -m refparse.recipes.reproduce ptb $(call option,source,PTB) $(RECIPE_OPTIONS)

ctb: $(READY)-plot
	@exec $(BIN)/python -m refparse.recipes.$(CTB_TABLE) ctb $(call option,source,CTB) $(RECIPE_OPTIONS)

ungreedy: $(READY)
	@exec $(BIN)/python -m refparse.recipes.table_1 $(RECIPE_OPTIONS) -- \
		"$${MAKE_SETTING_TREEBANKS:-treebanks}/zh_gsd" "$${MAKE_SETTING_TREEBANKS:-treebanks}/en_ewt"

english: $(READY)-encoder
	@exec $(BIN)/python -m refparse.recipes.english $(call option,text,TEXT) \
		--treebank="$${MAKE_SETTING_TREEBANKS:-treebanks}/en_ewt"
	$(BIN)/python -m refparse.recipes.pack runs/english/model data/english --overwrite

bench: $(READY)
	@exec $(BIN)/python tests/benchmarks/bench \
		$(call option,treebanks,TREEBANKS) $(call option,peers,PEERS) $(call option,only,ONLY)

# Without --no-deps, SuPar would bring in Transformers and Stanza, which the benchmark does not use.
peers:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install -q torch==2.13.0 numpy dill opt_einsum nltk tqdm ufal.udpipe spacy
	.peers/bin/python -m pip install -q --no-deps supar==1.1.4 torch-struct==0.5

$(READY): setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

$(READY)-%: $(READY)
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
