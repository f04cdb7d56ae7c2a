/**
 * Works through the items in order, so many at a time. After an error none is started, but those under way are
 * awaited before it is thrown, because their replies are paid for.
 */
export async function sideBySide<Item>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  const queue = items.values();
  await Promise.all(Array.from({ length: jobs }, async () => {
    for (const item of queue) if (!errors.length) await work(item).catch((error) => errors.push(error));
  }));
  if (errors.length) throw errors[0];
}
