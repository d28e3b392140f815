package drover;

import java.lang.reflect.Field;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;
import org.apache.hive.com.esotericsoftware.kryo.util.Pool;
import org.apache.hive.service.cli.HiveSQLException;
import org.apache.hive.service.cli.session.HiveSessionHook;
import org.apache.hive.service.cli.session.HiveSessionHookContext;

/**
 * Hive's pooled serializers remember classes by name, and so would run a function from an earlier
 * session's jar.
 */
public class ForgetClasses implements HiveSessionHook {
  @Override
  public void run(HiveSessionHookContext context) throws HiveSQLException {
    try {
      Field pool = SerializationUtilities.class.getDeclaredField("kryoPool");
      pool.setAccessible(true);
      ((Pool<?>) pool.get(null)).clear();
    } catch (ReflectiveOperationException error) {
      throw new HiveSQLException(error);
    }
  }
}
