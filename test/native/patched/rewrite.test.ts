// The probes that a module's PTX is given as it is loaded, held against real nvcc output, ptxas and nvlink.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { describeWith } from "../../support/needs";
import { cached, filesIn, hashOf, once, toolkit } from "../harness/cache";
import { PROGRAMS } from "../harness/labels";
import { scratchFolder } from "../harness/run";

const NATIVE = join(packageRoot(), "native");
const RUNTIME = join(NATIVE, "runtime");
const SHAPES = join(import.meta.dirname, "shapes.cu");

const lister = once(async () => {
  const { nvcc } = await toolkit();
  const key = hashOf(filesIn(RUNTIME, /\.(h|cu)$/));
  const ptx = ["-std=c++20", "--expt-relaxed-constexpr", "-rdc=true", "-ptx", "-I", NATIVE];
  const probes = await Promise.all(
    [75, 90].map((arch) =>
      cached(`probes-${arch}.ptx`, key, [nvcc, ...ptx, `-arch=compute_${arch}`, join(RUNTIME, "patched", "probes.cu")]),
    ),
  );
  const sources = [
    ...filesIn(join(RUNTIME, "patched"), /(?<!absent|loading|_uses|vendors)\.cpp$/),
    ...filesIn(join(RUNTIME, "ptx"), /\.cpp$/),
    join(RUNTIME, "observer", "lines.cpp"),
    join(RUNTIME, "kernels", "formulas.cpp"),
  ];
  const main = join(import.meta.dirname, "listing.cpp");
  // As one unit, which compiles the standard library's headers once.
  return cached("listing", hashOf([main, ...sources], [key]), [
    ...["g++", "-std=c++20", "-D_GLIBCXX_ASSERTIONS", "-ffunction-sections", "-Wl,--gc-sections", "-I", NATIVE],
    ...[`-DCUSAN_TOOLKIT_BIN="${dirname(nvcc)}"`, ...probes.map((file) => `-Wa,-I${dirname(file)}`)],
    ...[...sources.flatMap((file) => ["-include", file]), main],
  ]);
});

async function compiled(flags: string[], sources = [SHAPES]) {
  const command = [(await toolkit()).nvcc, "-I", PROGRAMS, ...flags, ...sources];
  return cached("image", hashOf(sources.filter((it) => it.startsWith("/"))), command);
}

function written(text: string | Buffer, name = "image") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

interface Choices {
  architecture?: number;
  cubin?: string;
  excluded?: string;
  cache?: string;
}

async function list(image: string, { architecture = 90, cubin = "", excluded = "", cache }: Choices = {}) {
  const env = { CUSAN_CACHE: cache ?? join(packageRoot(), "build", "programs") };
  return (await execa(await lister(), [image, String(architecture), cubin, excluded], { env })).stdout;
}

/** One function's heading and probes, but for those that the stream detector has. */
const part = (listing: string, name: string) => wholePart(listing, name).filter((it) => !it.startsWith("note"));

function wholePart(listing: string, name: string) {
  const found = listing.split(/\n(?! )/).find((it) => it.split(/\s/)[0].includes(name));
  return found!.split("\n").map((line) => line.trim());
}

const withoutLines = (lines: string[]) => lines.map((line) => line.replace(/ @\S+/g, ""));
const lineOf = (comment: string) =>
  readFileSync(SHAPES, "utf8")
    .split("\n")
    .findIndex((line) => line.endsWith(`// ${comment}`)) + 1;

const shapes = once(async () => list(await compiled(["-arch=sm_90", "-lineinfo", "-fatbin"])));

/** A kernel as Triton writes it: all threads load one number, and the first stores what `use` makes of it. */
const tritonKernel = (source: string, use: string) => `.version 8.0
.target sm_90a
.address_size 64
.extern .shared .align 16 .b8 global_smem[];
.visible .entry step(.param .u64 .ptr .global .align 1 cell)
.reqntid 128
{
  .reg .pred %p<3>; .reg .b32 %r<5>; .reg .b64 %rd<2>;
  .loc 1 7 0 // step.py; a comment {
  ld.param.b64 %rd1, [cell];
  ld.global.b32 { %r1 }, [ %rd1 + 0 ];
  mov.u32 %r2, %tid.x;
  setp.eq.b32 %p1, %r2, 0;
  ${use}
  @%p1 st.global.b32 [ %rd1 + 0 ], { %r3 };
  @%p1 st.shared.b32 [global_smem], %r2;
  ret;
}
.file 1 "${written(source, "step.py")}"
`;

/** The probes of a kernel with this body, between its entry and its exit. */
async function probesOf(body: string) {
  const text = `.version 8.6
.target sm_90
.address_size 64
.shared .align 8 .b8 tile[64];
.visible .entry step(.param .u64 cell)
{
  .reg .pred %p<3>; .reg .b32 %r<5>; .reg .b64 %rd<3>;
  ld.param.b64 %rd1, [cell];
  mov.u32 %r2, %tid.x;
  ${body}
  ret;
}`;
  const probes = part(await list(written(text)), "step").slice(2, -1);
  return probes.filter((it) => it !== "settle");
}

describeWith(["g++", "CUDA"], "a module that was not rebuilt", () => {
  test("has a probe for each access that can race, and for each barrier", async () => {
    expect(withoutLines(part(await shapes(), "tiles"))).toEqual([
      "tiles maxnreg 64",
      "enter granules 4/4",
      "read_global_simple plain read",
      "write_shared_simple plain write value of tile",
      "BlockBarrier",
      "BlockBarrier",
      "write_shared_simple plain write of tile",
      "read_shared_simple plain read of tile",
      "write_global_simple plain write value",
      "Exit",
    ]);
  });

  test("keeps a read that may race with a write after another warp's barrier", async () => {
    expect(withoutLines(part(await shapes(), "arms"))).toContain("read_shared_simple plain read of cell");
  });

  test("takes only the used elements of a widened load, and a speculated one only where it is chosen", async () => {
    expect(withoutLines(part(await shapes(), "widened")).slice(2, 4)).toEqual([
      "access_simple plain read",
      "read_global_simple plain read",
    ]);
    expect(withoutLines(part(await shapes(), "speculated")).slice(-4, -1)).toEqual([
      "write_global_simple plain write value",
      "read_shared_simple plain read of carry",
      "write_global_simple plain write value",
    ]);
  });

  test("names inlined frames, and takes a function's mark for an intended race", async () => {
    const [, , store, marked] = part(await shapes(), "inlines");
    expect(store).toMatch(
      new RegExp(`@put:shapes.cu:${lineOf("inlined store")} @inlines:\\S+:${lineOf("inlining call")}$`),
    );
    expect(marked).toMatch(/@vote:\S+ @inlines:\S+ intended$/);
  });

  test("tells flags and guesses from data, and keeps a spinning kernel's blocks resident", async () => {
    expect(withoutLines(part(await shapes(), "flags"))).toEqual([
      "flags maxnreg 32",
      "enter granules 4/16 synchronizes",
      ...["access atomic read observes", "settle", "Fence", "access volatile read observes", "settle"],
      ...["write_global plain write value", "access block write", "Exit"],
    ]);
    expect(withoutLines(part(await shapes(), "swaps"))).toEqual([
      "swaps maxnreg 64",
      "enter granules 4/16",
      "access_simple atomic read observes",
      "access_simple atomic write observes expects",
      "Exit",
    ]);
    expect(part(await shapes(), "bounded")[0]).toBe("bounded maxnreg 40");
  });

  test("takes a grid's barrier whole, follows calls and the heap, and names what it cannot follow", async () => {
    const listing = await shapes();
    expect(withoutLines(part(listing, "phases")).slice(3, -2)).toEqual([
      "BlockBarrier",
      "BlockBarrier",
      "passed_grid_barrier",
    ]);
    expect(part(listing, "calls")[1]).toContain("synchronizes");
    expect(part(listing, "calls")).toContain("Unknown");
    expect(withoutLines(part(listing, "depthOf"))).toEqual(expect.arrayContaining(["Fence", "access plain read"]));
    expect(part(listing, "surface").slice(1, 3)).toEqual([expect.stringMatching(/unfollowed sust/), "unprobed_call"]);
  });

  test("is read the same from a cubin's own copy of its PTX, and from either compression", async () => {
    const ways = [["-cubin"], ["-fatbin", "-Xfatbin=-compress-all", "--compress-mode=speed"]];
    for (const flags of ways) {
      expect(await list(await compiled(["-arch=sm_90", "-lineinfo", ...flags]))).toBe(await shapes());
    }
  });

  test("leaves an excluded kernel only the notes that the stream detector needs", async () => {
    const image = await compiled(["-arch=sm_90", "-lineinfo", "-fatbin"]);
    expect(wholePart(await list(image, { excluded: "tiles" }), "tiles")).toEqual([
      "tiles maxnreg 64",
      "note_start",
      "note read",
      "note write",
    ]);
    expect(wholePart(await shapes(), "swaps")).toEqual(expect.arrayContaining(["note read", "note atomic"]));
  });

  test("takes the guess of a compare-and-swap as atomic where the swap is a call", async () => {
    const listing = await list(await compiled(["-arch=sm_75", "-G", "-fatbin"]));
    expect(withoutLines(part(listing, "swaps")).filter((it) => it.includes("read"))).toEqual([
      expect.stringContaining("atomic read observes"),
    ]);
  });

  test.each([
    ["optimized", ["-arch=sm_90", "-lineinfo", "-fatbin"]],
    ["for a debugger and an older GPU", ["-arch=sm_75", "-G", "-fatbin"]],
  ])("assembles and links when built %s, and keeps what only the host uses", async (_, flags) => {
    const cubin = join(scratchFolder(), "probed");
    expect(await list(await compiled(flags), { cubin })).not.toContain("unchecked");
    const { stdout } = await execa("readelf", ["-sW", cubin]);
    for (const symbol of ["onlyForTheHost", "__cusan_context", "tiles"]) expect(stdout).toContain(symbol);
  });

  test.each(["matrix-load-no-barrier", "tensor-load-in-place", "pipeline-of-block", "mbarrier-wrong-parity"])(
    "assembles with all of %s followed",
    async (name) => {
      const image = await compiled(["-arch=sm_90a", "-lineinfo", "-cubin"], [join(PROGRAMS, "kernels", `${name}.cu`)]);
      const listing = await list(image, { cubin: join(scratchFolder(), "probed") });
      expect(listing).toMatch(/Passed|WarpBarrier/);
      expect(listing).not.toMatch(/unchecked|unfollowed/);
    },
  );

  test("tells a relaxed wait from one that acquires", async () => {
    const waits = ["try_wait.parity.relaxed.cta", "test_wait.parity.acquire.cta", "try_wait.parity"];
    const body = waits.map((wait) => `mbarrier.${wait}.shared::cta.b64 %p1, [tile], 0;`).join("\n");
    expect(await probesOf(body)).toEqual(["PassedRelaxed", "Passed", "Passed"]);
  });

  test("finds the barriers of cooperative groups' wide tiles, with no lines to tell them by", async () => {
    const image = await compiled(
      ["-arch=sm_90", "-ptx"],
      [join(PROGRAMS, "kernels", "groups-wide-tile-unoptimized.cu")],
    );
    const probes = part(await list(image, { cubin: join(scratchFolder(), "probed") }), "sumOtherHalfILb0");
    expect(probes.find((it) => /FindTiles|block write/.test(it))).toBe("FindTiles");
    expect(probes).toContain("access block write opens a tile");
    expect(probes.join()).not.toContain("unchecked");
  });

  test("matches a barrier with those who only arrive at it, whatever holds its number", async () => {
    const others = "bar.sync 1; bar.sync 2; bar.sync 0;";
    expect((await probesOf(`mov.u32 %r1, 0x1; bar.arrive %r1, 64; ${others}`)).join()).toBe(
      "NamedArrive,NamedSync,BlockBarrier,BlockBarrier",
    );
    expect((await probesOf(`bar.arrive %r2, 64; ${others}`)).join()).toBe(
      "NamedArrive,NamedSync,NamedSync,BlockBarrier",
    );
  });

  test("keeps a shared read that another block may write beside, in any phase", async () => {
    const probes = await probesOf(`mapa.u64 %rd2, %rd1, 1; st.u32 [%rd2], %r2; bar.sync 0;
      ld.shared.u32 %r1, [tile]; st.global.u32 [%rd1], %r1;`);
    expect(probes).toContain("read_shared_simple plain read of tile");
  });

  test("tells each read of a sum that only a loop's last turn stores", async () => {
    const probes = await probesOf(`mov.u32 %r3, 0;
      again: ld.global.u32 %r1, [%rd1]; add.u32 %r3, %r3, %r1; add.u32 %r2, %r2, 1;
      st.shared.u32 [tile], %r2; setp.eq.u32 %p1, %r2, 9; @%p1 st.global.u32 [%rd1+4], %r3; @!%p1 bra again;`);
    expect(probes[0]).toBe("read_global_simple plain read");
  });

  test("is followed from one unit of relocatable code into another", async () => {
    const units = ["several-units.cu", "several-units-cells.cuh"].map((name) => join(PROGRAMS, "kernels", name));
    const flags = ["-arch=sm_90", "-lineinfo"];
    const objects = await Promise.all(units.map((unit) => compiled([...flags, "-dc", "-x", "cu"], [unit])));
    const named = objects.map((file, index) => written(readFileSync(file), `${index}.o`));
    const linked = join(scratchFolder(), "linked");
    await execa((await toolkit()).nvcc, [...flags, "-dlink", "-cubin", ...named, "-o", linked]);
    const listing = await list(linked, { cubin: `${linked}.probed` });
    expect(part(listing, "3put")[1]).toMatch(/^access plain write value @put:several-units-cells.cuh:/);
    expect(listing).not.toContain("unchecked");
  });

  test("is assembled once, and found again in later runs", async () => {
    const [cache, image] = [scratchFolder(), written(tritonKernel("", "add.s32 %r3, %r1, 1;"))];
    const cubins = ["first", "second"].map((name) => join(cache, name));
    await list(image, { cache, cubin: cubins[0] });
    const kept = readdirSync(join(cache, "kernels")).map((name) => join(cache, "kernels", name));
    writeFileSync(
      kept.find((file) => readFileSync(file).equals(readFileSync(cubins[0])))!,
      "kept",
    );
    await list(image, { cache, cubin: cubins[1] });
    expect(readFileSync(cubins[1], "utf8")).toBe("kept");
  });

  test("from Triton has no probe on a value that its threads throw away, nor on the compiler's shared memory", async () => {
    const probes = async (source: string, use: string) =>
      withoutLines(part(await list(written(tritonKernel(source, use))), "step")).slice(2, -1);
    const [discarded, shared] = ["add.s32 %r3, %r1, 1;", "shfl.sync.idx.b32 %r3, %r1, 1, 31, -1;"];
    expect(await probes("import triton", discarded)).toEqual(["write_global_simple plain write"]);
    expect((await probes("import triton", shared))[0]).toBe("read_global_simple plain read");
    expect(await probes("from triton.experimental import gluon", discarded)).toContainEqual(
      expect.stringContaining("write_shared"),
    );
  });

  test("says why it cannot be checked", async () => {
    const whole = tritonKernel("", "");
    const cubin = join(scratchFolder(), "probed");
    expect(await list(await compiled(["-arch=sm_90", "-cubin"]))).toMatch(/^unchecked: .*no PTX.*-lineinfo/);
    expect(await list(written(whole), { architecture: 100 })).toMatch(/^unchecked: .*no PTX for this GPU/);
    expect(await list(written(whole.slice(0, whole.indexOf("ret;"))))).toBe("unchecked: its PTX could not be read");
    expect(await list(written(tritonKernel("", "mov.b32 %r3, %nothing;")), { cubin })).toMatch(
      /unchecked: ptxas failed on its probed code \(.+\)$/,
    );
  });
});
