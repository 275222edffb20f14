// Frames from C#, through P/Invoke: the workers move the entities, and Render then draws them.
// docs/c.md quotes this.

using System;
using System.Linq;
using System.Runtime.InteropServices;

static class Takt {
  [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
  public delegate void Fn(IntPtr data);
  [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
  public delegate void ChunkFn(IntPtr data, UIntPtr begin, UIntPtr end, UIntPtr slot);

  [StructLayout(LayoutKind.Sequential)]
  struct TaskOptions {
    public uint size;
    public int priority;
    public IntPtr name;
    public Fn release;
  }

  [DllImport("takt")]
  static extern int takt_thread_launch(IntPtr thread, ref TaskOptions options, IntPtr[] after,
                                       UIntPtr afterCount, Fn fn, IntPtr data, out IntPtr task);
  [DllImport("takt")]
  static extern IntPtr takt_last_error();

  // Static, so that the collector never frees what native code may still call.
  static readonly Fn run = data => {
    try {
      ((Action)GCHandle.FromIntPtr(data).Target)();
    } catch (Exception error) {
      takt_this_task_fail(error.Message);
    }
  };
  static readonly Fn release = data => GCHandle.FromIntPtr(data).Free();

  public static IntPtr Launch(IntPtr thread, Action action, params IntPtr[] after) {
    var options = new TaskOptions { size = (uint)Marshal.SizeOf<TaskOptions>(), release = release };
    IntPtr data = GCHandle.ToIntPtr(GCHandle.Alloc(action));
    IntPtr task;
    Check(takt_thread_launch(thread, ref options, after, (UIntPtr)after.Length, run, data, out task));
    return task;
  }

  public static string LastError() => Marshal.PtrToStringAnsi(takt_last_error());

  public static void Check(int result) {
    if (result != 0) throw new InvalidOperationException(LastError());
  }

  public const int Failed = 2;

  [DllImport("takt")]
  public static extern int takt_scheduler_create(int workers, IntPtr options, out IntPtr scheduler);
  [DllImport("takt")]
  public static extern void takt_scheduler_destroy(IntPtr scheduler);
  [DllImport("takt")]
  public static extern int takt_thread_create(IntPtr scheduler, string name, IntPtr options,
                                              out IntPtr thread);
  [DllImport("takt")]
  public static extern int takt_thread_start(IntPtr thread);
  [DllImport("takt")]
  public static extern int takt_thread_is_current(IntPtr thread);
  [DllImport("takt")]
  public static extern void takt_thread_destroy(IntPtr thread);
  [DllImport("takt")]
  public static extern int takt_frame_begin(IntPtr scheduler, IntPtr name, long budgetNs,
                                            out IntPtr frame);
  [DllImport("takt")]
  public static extern void takt_frame_end(IntPtr frame);
  [DllImport("takt")]
  public static extern int takt_launch_for(IntPtr scheduler, IntPtr options, IntPtr[] after,
                                           UIntPtr afterCount, UIntPtr count, ChunkFn body,
                                           IntPtr data, out IntPtr task);
  [DllImport("takt")]
  public static extern int takt_task_wait(IntPtr task);
  [DllImport("takt")]
  public static extern void takt_task_release(IntPtr task);
  [DllImport("takt")]
  static extern int takt_this_task_fail(string message);
}

static class Game {
  const int Frames = 10;
  static readonly int[] positions = new int[100000];

  static readonly Takt.ChunkFn move = (data, begin, end, slot) => {
    for (int i = (int)begin; i < (int)end; ++i) positions[i] += 2;
  };

  static void Require(bool holds, string promise) {
    if (!holds) throw new InvalidOperationException("Expected: " + promise);
  }

  static int PlayFrame(IntPtr scheduler, IntPtr render) {
    IntPtr frame, moved;
    int sum = 0;
    Takt.Check(Takt.takt_frame_begin(scheduler, IntPtr.Zero, 0, out frame));
    Takt.Check(Takt.takt_launch_for(scheduler, IntPtr.Zero, null, UIntPtr.Zero,
                                    (UIntPtr)positions.Length, move, IntPtr.Zero, out moved));
    IntPtr drawn = Takt.Launch(render, () => {
      Require(Takt.takt_thread_is_current(render) == 1, "Render's task runs on Render");
      sum = positions.Sum();
    }, moved);
    GC.Collect();  // It has to stop takt's threads, and must free nothing that they use.
    Takt.Check(Takt.takt_task_wait(drawn));
    Takt.takt_task_release(moved);
    Takt.takt_task_release(drawn);
    Takt.takt_frame_end(frame);
    return sum;
  }

  static void Main() {
    IntPtr scheduler, render;
    Takt.Check(Takt.takt_scheduler_create(2, IntPtr.Zero, out scheduler));
    Takt.Check(Takt.takt_thread_create(scheduler, "Render", IntPtr.Zero, out render));
    Takt.Check(Takt.takt_thread_start(render));

    for (int frame = 1; frame <= Frames; ++frame)
      Require(PlayFrame(scheduler, render) == 2 * frame * positions.Length, "Render sees every move");

    IntPtr failed = Takt.Launch(render, () => { throw new Exception("device lost"); });
    Require(Takt.takt_task_wait(failed) == Takt.Failed && Takt.LastError() == "device lost",
            "an exception in C# fails its task");
    Takt.takt_task_release(failed);

    Takt.takt_thread_destroy(render);
    Takt.takt_scheduler_destroy(scheduler);
  }
}
