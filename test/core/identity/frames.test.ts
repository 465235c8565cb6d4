import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inOtherFolders } from "@/core/identity/folders";
import { followTraces } from "@/core/identity/follow";
import { libraryOf } from "@/core/identity/frames";
import { mergeBugs } from "@/core/identity/merge-runs";
import { anchorsOf, bugsOf, follow, frame, leak, onHost, overrun, streamRace } from "./reports";

test.each([
  ["solver::Stencil<float>::operator()(int)", "Stencil::operator()"],
  ["relax()::{lambda(int)#1}::operator()(int)", "relax::operator()"],
  ["_ZZ4mainENKUliE_clEi", "main::operator()"],
  ["operator()", "operator()"],
])("the title of a bug in %s says whose operator it is", (symbol, name) => {
  expect(bugsOf([overrun([`${symbol} a.cu:3`])])[0].title).toBe(`Out-of-bounds global write in ${name}`);
});

test("the title of a bug with no symbols names the user's module", () => {
  const frames = ["/lib/libasan.so.8", "/src/app"].map((module) => ({
    function: null,
    file: null,
    line: null,
    module,
  }));
  expect(bugsOf([onHost("crash", ...frames)])[0].title).toBe("Crash in app");
});

describe("a call through the user's own helper", () => {
  const helper = "grab gpu.cu:2";

  test.each(["leak", "api-error", "unused-memory", "host-api-access", "uninitialized-copy"])(
    "is one %s for each line that calls it",
    (kind) => {
      const callers = ["init a.cu:5", "init a.cu:6", "step b.cu:5", "init a.cu:5"];
      expect(bugsOf(callers.map((caller) => onHost(kind, helper, caller))).map(({ count }) => count)).toEqual([
        2, 1, 1,
      ]);
    },
  );

  test.each([
    ["by their names", ["device_alloc app.cu:2", "make_buffer app.cu:9"], "app.cu"],
    ["in headers", ["grab gpu.cuh:2", "Field field.h:9"], "app.cu"],
    ["in a file of their own", ["grab gpu.cu:2", "get gpu.cu:9", "fetch gpu.cu:20"], "app.cu"],
  ])("is told apart behind several helpers, known %s", (_, helpers, file) => {
    expect(bugsOf([leak(...helpers, `init ${file}:30`), leak(...helpers, `step ${file}:40`)])).toHaveLength(2);
  });

  test("names the caller in its title", () => {
    expect(bugsOf([leak(helper, "init a.cu:5", "main a.cu:9")])[0].title).toBe("Leak in grab, called from init");
  });

  test("is one finding whichever test reaches its caller", () => {
    const tests = [["TestBody a_test.cu:7", "Run gtest.cc:99"], ["run_case test_b.cu:9", "main test_b.cu:20"], []];
    for (const caller of ["init solver.cu:5", "init gpu.cu:15"]) {
      expect(bugsOf(tests.map((above) => leak(helper, caller, ...above)))).toHaveLength(1);
    }
  });

  test("is told apart by the caller's name where there are no lines", () => {
    expect(bugsOf([leak("grab", "init", "main"), leak("grab", "step", "main")])).toHaveLength(2);
  });
});

describe("a stream race", () => {
  const name = fc.constantFrom("fill", "ns::scale");
  const end = fc.record({
    kernel: name,
    line: fc.integer({ min: 20, max: 23 }),
    caller: fc.constantFrom("main", "go"),
  });
  const noise = fc.record({
    wrapper: fc.constantFrom("none", "clang", "nvcc -O0", "nvcc -O0 without stubs", "nvcc -O2", "nvcc template"),
    direction: fc.constantFrom("read", "write", "atomic"),
    number: fc.integer({ min: 1, max: 4096 }),
    folder: fc.constantFrom("", "./", "/builds/job-7/"),
    seesKernel: fc.boolean(),
  });

  function told({ kernel, line, caller }, { wrapper, direction, number, folder, seesKernel }) {
    const [file, bare] = [`${folder}app.cu`, kernel.split("::").pop()];
    const stub = `__device_stub__Z${bare.length}${bare}Pi /tmp/tmpxft_0000026a_00000000-6_app.cudafe1.stub.c:1`;
    const [launch, definition] = ["cudaLaunchKernel<char> /x/include/cuda_runtime.h:216", `${kernel}(int*) ${file}:5`];
    const made = {
      none: [],
      clang: [`${kernel.replace(bare, `__device_stub__${bare}`)}(int*) ${file}:5`],
      "nvcc -O0": ["cudaLaunchKernel", launch, stub, definition],
      "nvcc -O0 without stubs": [launch, definition],
      "nvcc -O2": ["cudaLaunchKernel", stub],
      "nvcc template": [launch, stub, `__wrapper__device_stub_${bare}<int> ${file}:5`, definition],
    }[wrapper];
    const own = frame(`${caller} ${file}:${line}`, { pc: `0x${number}0`, column: number, module: `app${number}` });
    return {
      access: { direction, size: number, operation: `kernel ${kernel}, argument ${number}`, stream: `${number}` },
      device: seesKernel ? [`${kernel} ${file}:6`] : [],
      host: [...made, own, "__libc_start_main"],
    };
  }

  test("is one finding, at the user's calls, whichever compiler built it and whatever a detector saw of it", () => {
    fc.assert(
      fc.property(end, end, fc.array(noise, { minLength: 4, maxLength: 4 }), (a, b, noises) => {
        const rebuilt = bugsOf([streamRace(told(a, noises[0]), told(b, noises[1]))]);
        const unmodified = bugsOf([streamRace(told(b, noises[2]), told(a, noises[3]))]);
        expect(mergeBugs([rebuilt, unmodified])).toHaveLength(1);
        expect(rebuilt[0].location.line).toBe(a.line);
        const other = bugsOf([streamRace(told(a, noises[2]), told({ ...b, line: 40 }, noises[3]))]);
        expect(mergeBugs([rebuilt, other])).toHaveLength(2);
      }),
      { seed: 21, numRuns: 300 },
    );
  });

  test.each(["/venv/lib/python3.12/site-packages", "/usr/lib/python3/dist-packages", "env/site-packages"])(
    "of a Python program lies in the user's lines, not in %s",
    (packages) => {
      const at = (line, inner) => ({
        host: [`copy_ ${packages}/torch/${inner}`, `step /repo/train.py:${line}`, "<module> /repo/train.py:90", "main"],
      });
      const bugs = bugsOf([
        streamRace(at(10, "a.py:1"), at(12, "a.py:1")),
        streamRace(at(10, "b.py:7"), at(12, "c.py:9")),
        streamRace(at(10, "a.py:1"), at(14, "a.py:1")),
      ]);
      expect(bugs).toMatchObject([{ count: 2, location: { file: "/repo/train.py", line: 10 } }, { count: 1 }]);
    },
  );
});

describe("whose code a frame is", () => {
  test.each([
    [frame("f /repo/build/_deps/fmt-src/include/core.h:1"), "fmt"],
    [frame("f third_party/cutlass/gemm.h:1"), "cutlass"],
    [frame("f /home/u/miniforge3/envs/gpu/include/rmm/pool.hpp:1"), "third-party"],
    [frame("f launch.cpp:1", { module: "/venv/lib/python3.12/site-packages/pkg/_C.so" }), "Python"],
    [frame("f", { module: "/usr/lib/x86_64-linux-gnu/libhdf5.so.200" }), "third-party"],
    [frame("f", { module: "/opt/sdk/lib/libcomm.so.2" }), "third-party"],
    [frame("f /src/solver.cu:1", { module: "/opt/solver/lib/libsolver.so" }), null],
    [frame("f /repo/lib/solver.cu:1", { module: "/repo/build/lib/libsolver.so" }), null],
    [frame("f /repo/cub/cub/block/block_reduce.cuh:1", { owner: "user" }), null],
    [frame("f /elsewhere/launch.h:1", { owner: "library" }), "third-party"],
  ])("%j is %s's", (one, library) => {
    expect(libraryOf(one)).toBe(library);
  });

  const behindLauncher = (caller, owner?) => overrun([], [frame("launch /sdk/run.cpp:5", { owner }), caller]);

  test("two calls of a launcher stay two sites, for a checkout to tell apart", () => {
    const [bug] = bugsOf([behindLauncher("blend /repo/a.cu:7"), behindLauncher("pool /repo/b.cu:9")]);
    expect(bug.sites).toHaveLength(2);
  });

  test("a bug is found again by its whole stack when its frames change owners, and no other bug is", () => {
    const before = anchorsOf([behindLauncher("blend /repo/a.cu:7")]);
    const after = anchorsOf(["pool /repo/b.cu:9", "blend /repo/a.cu:9"].map((at) => behindLauncher(at, "library")));
    expect(after.map(({ keys }) => keys.trace === before[0].keys.trace)).toEqual([false, true]);
    expect(follow(before, after.slice(1), { way: followTraces })).toEqual([0]);
    expect(
      follow(before, anchorsOf([behindLauncher("blend /repo/a.cu:700", "library")]), { way: followTraces }),
    ).toEqual([null]);
  });
});

test.each([
  ["/builds/job-1/a.cu", "/builds/job-2/a.cu", false],
  ["/builds/job-1/src/a.cu", "/home/kim/solver/src/a.cu", false],
  ["/home/kim/solver/src/a.cu", "/home/lee/solver/src/a.cu", false],
  ["/tmp/tmp.Xa3k9Qw2Lm/src/a.cu", "/tmp/pytest-of-ci/src/a.cu", false],
  ["/var/lib/jenkins/workspace/nightly/a.cu", "/var/lib/jenkins/workspace/nightly@2/a.cu", false],
  ["/ci/solver/src/a.cu", "C:\\work\\solver\\src\\a.cu", false],
  ["a.cu", "/repo/fft/a.cu", false],
  ["../fft/a.cu", "/repo/fft/a.cu", false],
  ["/repo/build/../fft/a.cu", "/repo/fft/a.cu", false],
  ["blas/a.cu", "fft/a.cu", true],
  ["blas/a.cu", "/repo/fft/a.cu", true],
  ["/repo/blas/a.cu", "/repo/fft/a.cu", true],
  ["/repo/blas/src/a.cu", "/repo/fft/src/a.cu", true],
  ["/repo/sm80/a.cu", "/repo/sm90/a.cu", true],
  ["/builds/job-1/a.cu", "/builds/job-1/fft/a.cu", true],
  ["/builds/job-1/blas/a.cu", "/builds/job-2/fft/a.cu", true],
  ["/builds/job-1/blas/a.cu", "/home/kim/solver/fft/a.cu", true],
  ["/builds/job-1/cases/1/a.cu", "/builds/job-1/cases/2/a.cu", true],
  ["/tmp/x/r/blas/a.cu", "/tmp/x/r/fft/a.cu", true],
])("%s and %s are in other folders: %s", (a, b, expected) => {
  expect([inOtherFolders(a, b), inOtherFolders(b, a)]).toEqual([expected, expected]);
});
