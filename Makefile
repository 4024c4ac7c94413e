TSX := node --import tsx
SOURCES := $(shell find src -name '*.ts' ! -name '*.test.ts') scripts/build.ts package.json

.PHONY: build demo test lint format e2e bench golden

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
