# Builds what checks a program that was not rebuilt, from g++ and the CUDA toolkit alone.
#
#   make -f preload.mk -j OUT=FOLDER CUDA_HOME=TOOLKIT [SANITIZER_HOME=FOLDER] [MPICXX=mpicxx] [runtime observer mpi initcheck]
HERE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
OUT ?= build
CUDA_HOME ?= /usr/local/cuda
SANITIZER_HOME ?= $(CUDA_HOME)/compute-sanitizer
NVCC ?= $(CUDA_HOME)/bin/nvcc
MPICXX ?= mpicxx
CXXFLAGS ?= -O2

CUDA_INCLUDE := $(patsubst %/cuda.h,%,$(firstword $(wildcard $(CUDA_HOME)/include/cuda.h $(CUDA_HOME)/targets/*/include/cuda.h)))
FLAGS := -std=c++20 -fPIC -fno-exceptions -fno-semantic-interposition -Wall -Wextra -MMD -MP -I$(HERE) -isystem $(CUDA_INCLUDE)
# The process may bring an older C++ library, as conda's Python does.
LINK := -shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL

sourcesIn = $(sort $(wildcard $(1:%=$(HERE)/runtime/%.cpp)))
objectsIn = $(patsubst $(HERE)/%.cpp,$(OUT)/%.o,$(call sourcesIn,$1))
# Each of these folders is compiled as one unit. Headers are most of a file's compile time, and are then read once.
FOLDERS := common cuda engine host host/guards host/plain kernels kernels/extents libraries libraries/vendors patched \
  probes ptx report
unitOf = $(filter-out %/absent.cpp,$(call sourcesIn,$1/*))
UNITS := $(FOLDERS:%=$(OUT)/runtime/%.o)
RUNTIME := $(UNITS) $(call objectsIn,mpi/exits observer/lines)
OBSERVER := $(call objectsIn,observer/*)
INITCHECK := $(call objectsIn,initcheck/* common/driver libraries/vendors/entry libraries/vendors/cu*)
# Of two weak definitions the linker takes the first, so others.cpp, which defines every function, comes last.
MPI := $(filter-out %/exits.o %/others.o,$(call objectsIn,mpi/*)) $(OUT)/runtime/mpi/others.o

.PHONY: all runtime observer mpi initcheck
.DELETE_ON_ERROR:
all: runtime observer
runtime: $(OUT)/libCusan.so
observer: $(OUT)/libCusanObserver.so
mpi: $(OUT)/libCusanMPIInterceptor.so
initcheck: $(OUT)/libCusanInitcheck.so

$(OUT)/libCusan.so: $(RUNTIME) $(HERE)/runtime/preload.map
	$(CXX) $(LINK) -Wl,-Bsymbolic,-z,now,--version-script=$(HERE)/runtime/preload.map $(filter %.o,$^) -ldl -pthread -o $@

.SECONDEXPANSION:
$(UNITS): $(OUT)/runtime/%.o: $$(call unitOf,$$*)
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(patsubst $(HERE)/%,%,$(call unitOf,$*)) >$(@:.o=.cpp)
	$(CXX) $(FLAGS) -Wno-subobject-linkage $(CXXFLAGS) -c $(@:.o=.cpp) -o $@

# The probes, which the runtime links into modules as they are loaded. Without nvcc it has none, and says so if asked.
$(OUT)/runtime/patched.o: private FLAGS += -Wa,-I$(OUT) -DCUSAN_TOOLKIT_BIN='"$(dir $(NVCC))"'
$(OUT)/runtime/patched.o: $(OUT)/probes-75.ptx $(OUT)/probes-90.ptx
$(OUT)/probes-%.ptx: $(HERE)/runtime/patched/probes.cu $(wildcard $(addprefix $(HERE)/runtime/,device/* observer/*.h))
	@mkdir -p $(@D)
	$(if $(wildcard $(NVCC)),$(NVCC) -std=c++20 --expt-relaxed-constexpr -rdc=true -ptx -arch=compute_$* -I$(HERE) $< -o,: >) $@

$(OUT)/libCusanInitcheck.so: $(INITCHECK)
	$(CXX) $(LINK) -Wl,-Bsymbolic,-z,defs,--version-script=$(HERE)/runtime/initcheck/exports.map $^ -ldl -pthread -o $@

$(call objectsIn,mpi/exits) $(OBSERVER) $(INITCHECK): $(OUT)/%.o: $(HERE)/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) $(CXXFLAGS) -c $< -o $@

$(OUT)/libCusanObserver.so: $(OBSERVER)
	$(CXX) $(LINK) $^ -L$(SANITIZER_HOME) -lsanitizer-public -Wl,-rpath,'$$ORIGIN:$(SANITIZER_HOME)' -o $@

$(OBSERVER): FLAGS += -fvisibility=hidden -isystem $(SANITIZER_HOME)/include -Wa,-I$(OUT)
$(OUT)/runtime/observer/observer.o: $(OUT)/patches.fatbin $(OUT)/harvest.fatbin

$(OUT)/patches.fatbin: NVCCFLAGS := --compile-as-tools-patch -I$(SANITIZER_HOME)/include
$(OUT)/%.fatbin: $(HERE)/runtime/observer/%.cu $(addprefix $(HERE)/runtime/observer/,table.h notes.h)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 --fatbin -arch=all-major -Wno-deprecated-gpu-targets -I$(HERE) $(NVCCFLAGS) $< -o $@

# It binds lazily, as the runtime that it calls is absent from some processes.
$(OUT)/libCusanMPIInterceptor.so: $(MPI)
	$(MPICXX) $(LINK) -Wl,--as-needed,-z,lazy $^ -o $@

$(MPI): $(OUT)/%.o: $(HERE)/%.cpp $(OUT)/mpi_functions.inc
	@mkdir -p $(@D)
	$(MPICXX) $(FLAGS) $(CXXFLAGS) -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -I$(OUT) -c $< -o $@

# MPI_Abort never returns, and conversions of handles do nothing to hide.
$(OUT)/mpi_functions.inc:
	@mkdir -p $(@D)
	$(MPICXX) -E -P -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -include mpi.h -x c++ /dev/null -o $@.h
	tr '\n' ' ' <$@.h | grep -oE '\bint +PMPI_\w+' | grep -vE '_(Abort|c2f)$$' | \
	  sed -E 's/.*PMPI_(.*)/CUSAN_FORWARD(\1)/' | sort -u >$@

-include $(RUNTIME:.o=.d) $(MPI:.o=.d) $(OBSERVER:.o=.d) $(INITCHECK:.o=.d)
