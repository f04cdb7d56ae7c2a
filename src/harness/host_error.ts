/** Something on the host broke, such as the room's process or a hook. The run is paused, and the model not blamed. */
export class HostError extends Error {
  override readonly name: string = "HostError";
}
