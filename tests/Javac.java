import java.io.ByteArrayOutputStream;
import java.util.Scanner;
import javax.tools.ToolProvider;

/** Runs javac for each line of tab-separated arguments, and answers with its exit code. */
class Javac {
    public static void main(String[] unused) {
        for (Scanner lines = new Scanner(System.in, "UTF-8"); lines.hasNextLine();) {
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            String[] arguments = lines.nextLine().split("\t");
            System.out.println(ToolProvider.getSystemJavaCompiler().run(null, printed, printed, arguments));
        }
    }
}
