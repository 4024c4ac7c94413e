TSX := node --import tsx
SOURCES := $(shell find src -name '*.ts' ! -name '*.test.ts') scripts/build.ts package.json

.PHONY: build demo test lint format e2e bench golden fuzz

build: dist/certplan.cjs

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

dist/certplan.cjs: node_modules/.package-lock.json $(SOURCES)
	$(TSX) scripts/build.ts

demo: build
	@sh scripts/demo.sh

test: build
	@$(TSX) scripts/test.ts src

# Rewrites the expected output of the golden cases, and the diagram in the manual; review the diff.
golden: build
	@UPDATE_GOLDEN=1 $(TSX) scripts/test.ts src/cli/golden.test.ts src/cli/explain.test.ts

# The property tests, each for FUZZ_SECONDS, from a new seed. A failure prints its seed.
FUZZ_SECONDS ?= 30
fuzz: build
	@seed=$${FUZZ_SEED:-$$(date +%s)}; for file in $$(grep -rl --include='*.test.ts' 'forAll(' src); do \
	  echo "$$file"; FUZZ_SEED=$$seed FUZZ_SECONDS=$(FUZZ_SECONDS) $(TSX) "$$file" || exit 1; done

lint: build
	npx eslint .
	npx tsc
	npx prettier --check '**/*.ts'

format: node_modules/.package-lock.json
	npx prettier --write --log-level warn '**/*.ts'

e2e: build
	bash scripts/install-tools.sh
	@$(TSX) scripts/test.ts --jobs 1 e2e

bench: build
	bash scripts/install-tools.sh
	@env -u NODE_EXTRA_CA_CERTS $(TSX) bench/run.ts $(ROWS)
