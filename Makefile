# Each target installs what it needs: Debian packages where they are missing (with sudo, if you
# are not root), and Python packages in a virtual environment. `make` lists the targets.

PYTHON ?= python3
VENV := .venv
BENCH_VENV := .venv-bench
DEVICE_VENV := .venv-device
PYTEST := $(VENV)/bin/pytest --numprocesses auto --maxprocesses 8 --dist worksteal
EXAMPLES := penalty_sweep omp_vs_lars photograph solvers scaling deblur
NEED := bash scripts/need-packages

# The presets and the packages compile the same sources, mostly with the same flags.
export CC
export CCACHE_DIR ?= $(CURDIR)/build/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export CMAKE_C_COMPILER_LAUNCHER := ccache
export SKBUILD_BUILD_DIR := build/wheel
export SKBUILD_CMAKE_DEFINE := CMAKE_COMPILE_WARNING_AS_ERROR=$(or $(PAUCA_WERROR),OFF)

WHEEL_SOURCES := CMakeLists.txt README.md pyproject.toml \
	$(shell find include src python -type f -not -path '*/__pycache__/*')
C_FILES := $(shell find include src cli python bench examples tests -name '*.[ch]' -o -name '*.cpp' \
	-o -name '*.cu' -o -name '*.cuh')

.PHONY: help demo examples test packages sanitize test-threads test-long test-aarch64 cuda \
	test-device fuzz lint format bench clean build-tools test-tools lint-tools
.NOTPARALLEL: # the targets share apt and pip

help:
	@sed -n 's/^\([a-z0-9-]*\):.*## /make \1\t/p' Makefile | expand -t 20

demo: $(VENV)/pauca-installed ## Fit a model to real data, from Python and from the command line
	$(call build,release)
	$(VENV)/bin/python examples/diabetes.py build/diabetes.csv
	build/release/pauca lasso build/diabetes.csv --target progression --rule 1se

examples: $(VENV)/pauca-installed ## Run the examples, or those in EXAMPLES, and draw build/figures
	set -e; for name in $(EXAMPLES); do $(VENV)/bin/python examples/$$name.py; done

test: test-tools $(VENV)/pauca-installed ## Test the library, its installation, Python, the command line and the examples
	$(call build_and_test,test)
	PAUCA_PROGRAM=$(CURDIR)/build/test/pauca $(PYTEST) tests

packages: test-tools ## Build the sdist, the wheel and the .deb in dist/, and test an installation of each
	@$(NEED) dpkg-dev file git
	$(call build,test)
	PYTHON=$(PYTHON) bash tests/install/packages.sh build/test dist

sanitize: test-tools $(VENV)/pauca-installed ## Test the library and the command line under ASan and UBSan
	$(call build_and_test,sanitize)
	PAUCA_PROGRAM=$(CURDIR)/build/sanitize/pauca PAUCA_SANITIZED=1 PAUCA_KERNELS=avx2 $(PYTEST) tests/cli

test-threads: test-tools $(VENV)/pauca-installed ## Test them under Clang, and its thread sanitizer with Archer
	@$(NEED) clang libclang-rt-dev libomp-dev
	$(call build_and_test,threads)
	PAUCA_PROGRAM=$(CURDIR)/build/threads/pauca PAUCA_SANITIZED=1 PAUCA_KERNELS=avx2 \
		TSAN_OPTIONS=ignore_noninstrumented_modules=1 $(PYTEST) tests/cli

test-long: $(VENV)/pauca-installed ## Check 100,000 random problems, and matrices past 2^31 entries
	PAUCA_TRIALS=100000 $(PYTEST) tests/python/test_differential*.py
	PAUCA_LARGE=1 $(VENV)/bin/pytest tests/python/test_large.py

fuzz: build-tools ## Run each parser's fuzzer for ten minutes
	@$(NEED) clang libclang-rt-dev
	bash tests/fuzz/run.sh 600

test-aarch64: build-tools ## Test the NEON kernels under qemu
	@$(NEED) gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	$(call build_and_test,aarch64)

cuda: build-tools ## Compile and link the GPU back end, if there is an nvcc
ifeq ($(shell command -v nvcc),)
	@echo "There is no nvcc, so the GPU back end was not compiled."
else
	$(call build,cuda) --target pauca pauca_cli
endif

test-device: $(DEVICE_VENV)/bin/pip ## On a machine with a GPU, run its tests and its benchmark
	$(DEVICE_VENV)/bin/pip install --quiet '.[test]' \
		-C cmake.define.PAUCA_CUDA=ON -C build-dir=build/device-wheel \
		cupy-cuda$$(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p')x
	PAUCA_REQUIRE_GPU=1 $(DEVICE_VENV)/bin/pytest tests/device
	$(DEVICE_VENV)/bin/python -m bench.device

lint: test-tools lint-tools ## Run clang-format, clang-tidy, ruff and mypy
	clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	cmake --preset test --log-level=WARNING
	run-clang-tidy -quiet -p build/test
	clang-tidy --quiet $(wildcard examples/*.c python/native/*.c) -- -std=c11 -Wall -Wextra \
		-Wshadow -Iinclude -DPy_LIMITED_API=0x030b0000 -isystem "$$($(PYTHON_INCLUDE))" \
		$$(pkg-config --cflags mpi-c | sed 's/-I/-isystem /g')

format: lint-tools ## Format all the code
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format

bench: $(BENCH_VENV)/pauca-installed $(BENCH_VENV)/peers-installed ## Time pauca beside its peers; see ARGS=--help. SUITE=commands, eigen, reading or mapped picks another
	@$(NEED) r-cran-glmnet dataset-fashion-mnist time openmpi-bin libopenmpi-dev
	$(call build,release) --target all latency
	$(BENCH_VENV)/bin/python -m bench$(SUITE:%=.%) $(ARGS)

clean: ## Remove the builds and the virtual environments
	rm -rf build $(VENV) $(BENCH_VENV) $(DEVICE_VENV)

define build
cmake --preset $(1) --log-level=WARNING
cmake --build --preset $(1)
endef

define build_and_test
$(call build,$(1))
ctest --preset $(1) --parallel $$(nproc)
endef

PYTHON_INCLUDE = $(VENV)/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))'

# Read from pyproject.toml, since asking pip for the extra would compile the code under review.
LINT_REQUIREMENTS = $(VENV)/bin/python -c 'import tomllib; \
	project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*project["dependencies"], *project["optional-dependencies"]["lint"])'

build-tools:
	@$(NEED) build-essential ccache cmake ninja-build python3-dev python3-venv libcjson-dev \
		libfast-float-dev libfftw3-dev libmatio-dev libzip-dev zlib1g-dev libpng-dev pkgconf

test-tools: build-tools
	@$(NEED) groff-base libcmocka-dev openmpi-bin libopenmpi-dev

lint-tools: $(VENV)/linters-installed
	@$(NEED) clang-format clang-tidy libomp-dev

$(VENV)/bin/pip $(BENCH_VENV)/bin/pip $(DEVICE_VENV)/bin/pip: %/bin/pip: | build-tools
	$(PYTHON) -m venv $*

$(VENV)/pauca-installed $(BENCH_VENV)/pauca-installed: %/pauca-installed: $(WHEEL_SOURCES) | %/bin/pip
	$*/bin/pip install --quiet '.[test]'
	touch $@

$(VENV)/linters-installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet $$($(LINT_REQUIREMENTS))
	touch $@

# adelie asks for NumPy 1, which would hold every peer to an old BLAS. It works with NumPy 2, and
# the benchmark checks its answers.
$(BENCH_VENV)/peers-installed: bench/requirements.txt | $(BENCH_VENV)/bin/pip
	$(BENCH_VENV)/bin/pip install --quiet --only-binary :all: --requirement $<
	$(BENCH_VENV)/bin/pip install --quiet --only-binary :all: --no-deps adelie
	touch $@
