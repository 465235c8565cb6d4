import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

// An mpirun that ends removes the session folder that one in another worker may just be entering.
process.env.OMPI_MCA_orte_tmpdir_base = join(tmpdir(), `raceboard-mpi-${userInfo().uid}-${process.env.VITEST_POOL_ID}`);

// Tests share CuSan's libraries with each other, and not with the user.
process.env.CUSAN_CACHE = join(import.meta.dirname, "../../build/cusan-cache");
